#include "input/kernel/bundle.h"

#define BUNDLE(name) PB_FtraceEventBundle_##name
#define COMPACT(name) PB_FtraceEventBundle_CompactSched_##name

const tc_anomaly tc_ftrace_lost_events = {"ftrace_lost_events", "places where the kernel lost events"};
const tc_anomaly tc_ftrace_overrun = {"ftrace_overrun", "events that the kernel's buffers overwrote or dropped"};

const uint32_t tc_sched_fields[TC_SCHED_KINDS][TC_SCHED_COLUMNS] = {
    [TC_SCHED_SWITCH] = {COMPACT(switch_timestamp), COMPACT(switch_next_pid), COMPACT(switch_next_prio),
                         COMPACT(switch_next_comm_index), COMPACT(switch_prev_state)},
    [TC_SCHED_WAKING] = {COMPACT(waking_timestamp), COMPACT(waking_pid), COMPACT(waking_prio),
                         COMPACT(waking_comm_index), COMPACT(waking_target_cpu), COMPACT(waking_common_flags)},
};

TC_NOINLINE tc_bundle tc_bundle_read(tc_str bytes) {
  tc_bundle bundle = {0};
  tc_field fields[BUNDLE(generic_event_descriptors) + 1] = {0};
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number < TC_COUNT_OF(fields)) fields[field.number] = field;
    bundle.has_remarks |= field.number >= TC_COUNT_OF(fields);
    bundle.compact_parts += field.number == BUNDLE(compact_sched);
  }
  // Older recorders gave the start in another field.
  const tc_field *start = &fields[BUNDLE(previous_bundle_end_timestamp)];
  if (!start->number) start = &fields[BUNDLE(last_read_event_timestamp)];
  bundle.is_well_formed = tc_cursor_is_done(&cursor);
  bundle.has_lost_events = fields[BUNDLE(lost_events)].value;
  bundle.has_remarks |= bundle.has_lost_events || fields[BUNDLE(error)].number;
  bundle.has_cpu = fields[BUNDLE(cpu)].number && fields[BUNDLE(cpu)].value < TC_MAX_CPUS;
  bundle.cpu = (uint16_t)fields[BUNDLE(cpu)].value;
  bundle.clock = fields[BUNDLE(ftrace_clock)].value;
  bundle.has_clock_link = bundle.clock && fields[BUNDLE(ftrace_timestamp)].number;
  bundle.own_reading = fields[BUNDLE(ftrace_timestamp)].value;
  bundle.boot_reading = fields[BUNDLE(boot_timestamp)].value;
  bundle.has_start = start->number;
  bundle.start = start->value;
  bundle.compact = fields[BUNDLE(compact_sched)].bytes;
  if (fields[BUNDLE(event)].number) bundle.events = tc_cursor_over(bytes);
  if (fields[BUNDLE(generic_event_descriptors)].number) bundle.descriptions = tc_cursor_over(bytes);
  return bundle;
}

TC_NOINLINE uint32_t tc_bundle_clock(const tc_bundle *bundle, tc_clocks *clocks, uint32_t sequence_id) {
  uint32_t boot = tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, 0), clock_id;
  switch (bundle->clock) {
    case PB_FtraceClock_FTRACE_CLOCK_UNSPECIFIED: return boot;
    case PB_FtraceClock_FTRACE_CLOCK_MONO_RAW: clock_id = PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC_RAW; break;
    case PB_FtraceClock_FTRACE_CLOCK_GLOBAL:
    case PB_FtraceClock_FTRACE_CLOCK_LOCAL: clock_id = TC_FIRST_PRIVATE_CLOCK; break;
    default: return 0;
  }
  uint32_t own = tc_clocks_find(clocks, clock_id, sequence_id);
  if (bundle->has_clock_link && own && boot) {
    tc_clocks_link(clocks, own, (int64_t)bundle->own_reading, boot, (int64_t)bundle->boot_reading);
  }
  return own;
}

bool tc_bundle_next_description(tc_bundle *bundle, uint64_t *number, tc_str *descriptor) {
  for (tc_field field; tc_cursor_next_cold(&bundle->descriptions, &field);) {
    if (field.number != BUNDLE(generic_event_descriptors)) continue;
    *number = tc_find_field(field.bytes, BUNDLE(GenericEventDescriptor_field_id)).value;
    *descriptor = tc_find_field(field.bytes, BUNDLE(GenericEventDescriptor_event_descriptor)).bytes;
    return true;
  }
  return false;
}

uint16_t tc_symbol_field_of(uint32_t number) {
  switch (number) {
    // NOLINTBEGIN(bugprone-branch-clone): some of the numbers happen to be equal
    case PB_FtraceEvent_sched_blocked_reason: return PB_SchedBlockedReasonFtraceEvent_caller;
    case PB_FtraceEvent_workqueue_activate_work: return PB_WorkqueueActivateWorkFtraceEvent_function;
    case PB_FtraceEvent_workqueue_execute_end: return PB_WorkqueueExecuteEndFtraceEvent_function;
    case PB_FtraceEvent_workqueue_execute_start: return PB_WorkqueueExecuteStartFtraceEvent_function;
    case PB_FtraceEvent_workqueue_queue_work: return PB_WorkqueueQueueWorkFtraceEvent_function;
    case PB_FtraceEvent_hrtimer_expire_entry: return PB_HrtimerExpireEntryFtraceEvent_function;
    case PB_FtraceEvent_funcgraph_entry: return PB_FuncgraphEntryFtraceEvent_func;
    case PB_FtraceEvent_funcgraph_exit: return PB_FuncgraphExitFtraceEvent_func;
    case PB_FtraceEvent_mm_shrink_slab_start: return PB_MmShrinkSlabStartFtraceEvent_shrink;
    // NOLINTEND(bugprone-branch-clone)
    default: return 0;
  }
}

TC_NOINLINE void tc_compact_sched_read(tc_ctx *ctx, tc_str message, tc_compact_sched *compact) {
  *compact = (tc_compact_sched){.comms = {compact->comms.items, 0, compact->comms.capacity}};
  tc_str columns[COMPACT(waking_common_flags) + 1] = {0};
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next_cold(&cursor, &field);) {
    compact->bytes[field.number < COMPACT(waking_timestamp) ? TC_SCHED_SWITCH : TC_SCHED_WAKING] += field.bytes.size;
    if (field.number == COMPACT(intern_table)) {
      TC_VEC_PUSH(ctx, &compact->comms, field.bytes);
    } else if (field.number >= TC_COUNT_OF(columns)) {
      compact->unknown_fields++;
    } else if (field.type != TC_WIRE_BYTES || columns[field.number].size) {
      compact->odd_columns++;
    } else {
      columns[field.number] = field.bytes;
    }
  }
  compact->unknown_fields += !tc_cursor_is_done(&cursor);
  for (int kind = 0; kind < TC_SCHED_KINDS; kind++) {
    for (int column = 0; column < TC_SCHED_COLUMNS; column++) {
      compact->columns[kind][column] = tc_cursor_over(columns[tc_sched_fields[kind][column]]);
    }
  }
}

void tc_ftrace_stats_read(tc_ftrace_stats *stats, tc_str message) {
  stats->preserves_buffer |= tc_find_field(message, PB_FtraceStats_preserve_ftrace_buffer).value != 0;
  bool is_end = tc_find_field(message, PB_FtraceStats_phase).value == PB_FtraceStats_Phase_END_OF_TRACE;
  uint64_t *lost = is_end ? stats->lost_at_end : stats->lost_at_start;
  TC_EACH_FIELD(field, message) {
    uint64_t cpu = tc_find_field(field.bytes, PB_FtraceCpuStats_cpu).value;
    if (field.number != PB_FtraceStats_cpu_stats || cpu >= TC_MAX_CPUS) continue;
    lost[cpu] = tc_find_field(field.bytes, PB_FtraceCpuStats_overrun).value +
                tc_find_field(field.bytes, PB_FtraceCpuStats_dropped_events).value;
  }
}

void tc_ftrace_stats_count_losses(const tc_ftrace_stats *stats, tc_ctx *ctx) {
  for (size_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
    uint64_t before = stats->lost_at_start[cpu], after = stats->lost_at_end[cpu];
    if (after > before) tc_count_many(ctx, &tc_ftrace_overrun, after - before);
  }
}
