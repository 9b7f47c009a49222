#include "input/kernel/decoder.h"

#include "base/limits.h"
#include "fields.h"
#include "input/perfetto/timed.h"
#include "wire/cold.h"

static const tc_anomaly BAD_BUNDLE = {"bad_ftrace_bundle", "bundles of kernel events with a bad CPU or clock, dropped"};
static const tc_anomaly BAD_EVENT = {"bad_ftrace_event", "kernel events without a time, pid or payload, dropped"};
static const tc_anomaly BAD_COLUMNS = {"bad_compact_sched", "compact scheduling columns that are damaged, cut short"};
static const tc_anomaly LOST_EVENTS = {"ftrace_lost_events", "places where the kernel lost events"};
static const tc_anomaly OVERRUN = {"ftrace_overrun", "events that the kernel's buffers overwrote or dropped"};

enum { FIRST_DESCRIBED_EVENT = 65536 };

struct tc_ftrace_decoder {
  tc_trace *trace;
  tc_clocks *clocks;
  struct {
    bool has_bundle;
    uint64_t lost_at_start, lost_at_end;
  } cpus[TC_MAX_CPUS];
  bool preserves_buffer;
  // The pool ids of the current bundle's intern table.
  TC_VEC(uint32_t) comms;
};

typedef struct {
  tc_ftrace_decoder *decoder;
  const tc_sequence *sequence;
  uint16_t cpu;
  uint32_t clock;
} bundle_state;

tc_ftrace_decoder *tc_ftrace_decoder_create(tc_trace *trace, tc_clocks *clocks) {
  tc_ftrace_decoder *decoder = TC_NEW(trace->ctx, tc_ftrace_decoder);
  if (!decoder) return NULL;
  decoder->trace = trace;
  decoder->clocks = clocks;
  return decoder;
}

bool tc_ftrace_need_schema(tc_trace *trace) {
  if (!trace->ftrace_schema) {
    trace->ftrace_schema = tc_schema_create(trace->ctx, &tc_schema_ftrace);
    if (!trace->ftrace_schema) return false;
    trace->ftrace_event_type = tc_schema_find_type(trace->ftrace_schema, TC_STR("perfetto.protos.FtraceEvent"));
  }
  return true;
}

TC_INLINE void add_fixed(const bundle_state *bundle, uint64_t timestamp, tc_record_kind kind, const void *record,
                         size_t size) {
  tc_trace *trace = bundle->decoder->trace;
  tc_time time = tc_clocks_convert(bundle->decoder->clocks, bundle->clock, (int64_t)timestamp);
  uint8_t *at = tc_timed_reserve(trace, TC_LANE_SYSTEM, time, size);
  if (at) tc_timed_commit(trace, TC_LANE_SYSTEM, time, kind, (uint8_t *)memcpy(at, record, size) + size);
}

// Five columns of one kind of event, read side by side. The first is of times and the last of comm indexes.
enum { COLUMNS = 5 };

TC_INLINE bool next_row(const tc_ftrace_decoder *decoder, tc_cursor *columns, uint64_t *row) {
  return tc_cursor_varint(&columns[0], &row[0]) && tc_cursor_varint(&columns[1], &row[1]) &&
         tc_cursor_varint(&columns[2], &row[2]) && tc_cursor_varint(&columns[3], &row[3]) &&
         tc_cursor_varint(&columns[4], &row[4]) && row[4] < decoder->comms.count;
}

TC_INLINE void decode_columns(const bundle_state *bundle, const tc_str *parts, const uint32_t *numbers,
                              bool are_switches) {
  tc_cursor columns[COLUMNS];
  for (int column = 0; column < COLUMNS; column++) columns[column] = tc_cursor_over(parts[numbers[column]]);
  const tc_ftrace_decoder *decoder = bundle->decoder;
  uint64_t row[COLUMNS], timestamp = 0;
  while (!tc_cursor_is_done(&columns[0])) {
    if (!next_row(decoder, columns, row)) {
      tc_count(decoder->trace->ctx, &BAD_COLUMNS);
      return;
    }
    timestamp += row[0];
    uint32_t comm = decoder->comms.items[row[4]];
    if (are_switches) {
      tc_switch_record record = {bundle->cpu, (uint16_t)row[1], (int32_t)row[2], (int32_t)row[3], comm};
      add_fixed(bundle, timestamp, TC_RECORD_COMPACT_SWITCH, &record, offsetof(tc_switch_record, prev_pid));
    } else {
      tc_waking_record record = {bundle->cpu, (int16_t)row[1], (int32_t)row[2], (int32_t)row[3], comm};
      add_fixed(bundle, timestamp, TC_RECORD_COMPACT_WAKING, &record, sizeof record);
    }
  }
  if (!tc_cursor_is_done(&columns[COLUMNS - 1])) tc_count(decoder->trace->ctx, &BAD_COLUMNS);
}

static void decode_compact(const bundle_state *bundle, tc_str compact) {
#define COLUMN(name) PB_FtraceEventBundle_CompactSched_##name
  static const uint32_t SWITCHES[] = {COLUMN(switch_timestamp), COLUMN(switch_prev_state), COLUMN(switch_next_pid),
                                      COLUMN(switch_next_prio), COLUMN(switch_next_comm_index)};
  static const uint32_t WAKINGS[] = {COLUMN(waking_timestamp), COLUMN(waking_target_cpu), COLUMN(waking_pid),
                                     COLUMN(waking_prio), COLUMN(waking_comm_index)};
  tc_ftrace_decoder *decoder = bundle->decoder;
  tc_str parts[COLUMN(waking_comm_index) + 1] = {0};
  decoder->comms.count = 0;
  TC_EACH_FIELD(field, compact) {
    if (field.number == COLUMN(intern_table)) {
      TC_VEC_PUSH(decoder->trace->ctx, &decoder->comms, tc_trace_intern(decoder->trace, field.bytes));
    } else if (field.number < TC_COUNT_OF(parts)) {
      if (field.type != TC_WIRE_BYTES || parts[field.number].size) tc_count(decoder->trace->ctx, &BAD_COLUMNS);
      if (!parts[field.number].size) parts[field.number] = field.bytes;
    }
  }
  decode_columns(bundle, parts, SWITCHES, true);
  decode_columns(bundle, parts, WAKINGS, false);
}

static void decode_switch(const bundle_state *bundle, uint64_t timestamp, tc_str payload) {
  tc_trace *trace = bundle->decoder->trace;
  tc_switch_record record = {.cpu = bundle->cpu, .next_comm = TC_NONE, .prev_comm = TC_NONE};
  tc_cursor cursor = tc_cursor_over(payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    switch (field.number) {
      case PB_SchedSwitchFtraceEvent_prev_comm: record.prev_comm = tc_trace_intern(trace, field.bytes); break;
      case PB_SchedSwitchFtraceEvent_prev_pid: record.prev_pid = (int32_t)field.value; break;
      case PB_SchedSwitchFtraceEvent_prev_prio: record.prev_prio = (int32_t)field.value; break;
      case PB_SchedSwitchFtraceEvent_prev_state: record.prev_state = (uint16_t)field.value; break;
      case PB_SchedSwitchFtraceEvent_next_comm: record.next_comm = tc_trace_intern(trace, field.bytes); break;
      case PB_SchedSwitchFtraceEvent_next_pid: record.next_pid = (int32_t)field.value; break;
      case PB_SchedSwitchFtraceEvent_next_prio: record.next_prio = (int32_t)field.value; break;
      default: break;
    }
  }
  add_fixed(bundle, timestamp, TC_RECORD_SWITCH, &record, sizeof record);
}

// The field of the event that is an id of a kernel symbol, or 0.
static uint16_t symbol_field_of(uint32_t number) {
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

static void add_other(const bundle_state *bundle, uint64_t timestamp, uint32_t pid, const tc_field *payload) {
  tc_trace *trace = bundle->decoder->trace;
  tc_ftrace_record record = {bundle->cpu, symbol_field_of(payload->number), pid, payload->number};
  tc_text symbol = {0};
  if (record.symbol_field) {
    tc_field id = tc_find_field(payload->bytes, record.symbol_field);
    tc_interned *entry =
        id.number ? tc_sequence_find(bundle->sequence, PB_InternedData_kernel_symbols, id.value) : NULL;
    if (entry) symbol = tc_trace_text(trace, entry->text);
    if (!entry) record.symbol_field = 0;
  }
  tc_time time = tc_clocks_convert(bundle->decoder->clocks, bundle->clock, (int64_t)timestamp);
  uint8_t *at =
      tc_timed_reserve(trace, TC_LANE_SYSTEM, time, sizeof record + tc_text_room(symbol) + payload->bytes.size);
  if (!at) return;
  at = (uint8_t *)memcpy(at, &record, sizeof record) + sizeof record;
  if (record.symbol_field) at = tc_text_encode(at, symbol);
  tc_timed_commit(trace, TC_LANE_SYSTEM, time, TC_RECORD_FTRACE, tc_copy(at, payload->bytes.data, payload->bytes.size));
}

// The hypervisor runs outside any task, so its events have no pid.
static bool is_from_hypervisor(const tc_trace *trace, uint32_t number) {
  static const tc_str PREFIXES[] = {TC_STR_INIT("hyp_"), TC_STR_INIT("hypervisor_"), TC_STR_INIT("host_"),
                                    TC_STR_INIT("iommu_idmap"), TC_STR_INIT("psci_mem_protect")};
  const tc_schema_field *event = tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, number);
  for (size_t index = 0; event && index < TC_COUNT_OF(PREFIXES); index++) {
    if (tc_str_starts_with(event->name, PREFIXES[index])) return true;
  }
  return false;
}

static void decode_event(const bundle_state *bundle, tc_str event) {
  uint64_t timestamp = 0;
  uint32_t pid = 0;
  bool has_timestamp = false, has_pid = false;
  tc_field payload = {0};
  tc_cursor cursor = tc_cursor_over(event);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_FtraceEvent_timestamp) {
      timestamp = field.value;
      has_timestamp = true;
    } else if (field.number == PB_FtraceEvent_pid) {
      pid = (uint32_t)field.value;
      has_pid = true;
    } else if (field.type == TC_WIRE_BYTES) {
      payload = field;
    }
  }
  const tc_trace *trace = bundle->decoder->trace;
  if (!has_timestamp || !payload.number || (!has_pid && !is_from_hypervisor(trace, payload.number))) {
    tc_count(trace->ctx, &BAD_EVENT);
  } else if (payload.number == PB_FtraceEvent_sched_switch) {
    decode_switch(bundle, timestamp, payload.bytes);
  } else {
    add_other(bundle, timestamp, pid, &payload);
  }
}

// Makes a described event a field of FtraceEvent, like those that are built in.
static void describe_event(tc_trace *trace, tc_str generic_descriptor) {
  tc_schema *schema = trace->ftrace_schema;
  uint64_t number = tc_find_field(generic_descriptor, PB_FtraceEventBundle_GenericEventDescriptor_field_id).value;
  if (number < FIRST_DESCRIBED_EVENT || number > TC_MAX_FIELD_NUMBER ||
      tc_schema_find_field(schema, trace->ftrace_event_type, (uint32_t)number)) {
    return;
  }
  tc_str descriptor =
      tc_find_field(generic_descriptor, PB_FtraceEventBundle_GenericEventDescriptor_event_descriptor).bytes;
  tc_schema_add_event(schema, trace->ftrace_event_type, (uint32_t)number, descriptor);
}

// 0 if it is none that we know.
static uint32_t clock_of(tc_clocks *clocks, uint64_t ftrace_clock, uint32_t sequence_id) {
  switch (ftrace_clock) {
    case PB_FtraceClock_FTRACE_CLOCK_UNSPECIFIED:
      return tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, 0);
    case PB_FtraceClock_FTRACE_CLOCK_MONO_RAW:
      return tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC_RAW, 0);
    case PB_FtraceClock_FTRACE_CLOCK_GLOBAL:
    case PB_FtraceClock_FTRACE_CLOCK_LOCAL: return tc_clocks_find(clocks, TC_FIRST_PRIVATE_CLOCK, sequence_id);
    default: return 0;
  }
}

// All CPUs have been recorded only from the latest of the times at which their first bundles start.
static void note_first_bundle(const bundle_state *bundle, const tc_field *parts) {
  tc_ftrace_decoder *decoder = bundle->decoder;
  const tc_field *start = &parts[PB_FtraceEventBundle_previous_bundle_end_timestamp];
  if (!start->number) start = &parts[PB_FtraceEventBundle_last_read_event_timestamp];
  if (decoder->cpus[bundle->cpu].has_bundle) return;
  decoder->cpus[bundle->cpu].has_bundle = true;
  if (!start->number) return;
  tc_time time = tc_clocks_convert(decoder->clocks, bundle->clock, (int64_t)start->value);
  if (time.state == TC_TIME_KNOWN)
    decoder->trace->ftrace_settled_ns = TC_MAX(decoder->trace->ftrace_settled_ns, time.ns);
}

TC_NOINLINE void tc_ftrace_decode_bundle(tc_ftrace_decoder *decoder, const tc_sequence *sequence, tc_str bytes) {
  tc_trace *trace = decoder->trace;
  if (!tc_ftrace_need_schema(trace)) return;
  tc_field parts[PB_FtraceEventBundle_previous_bundle_end_timestamp + 1] = {0};
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_FtraceEventBundle_generic_event_descriptors) describe_event(trace, field.bytes);
    if (field.number < TC_COUNT_OF(parts)) parts[field.number] = field;
  }
  if (!tc_cursor_is_done(&cursor)) tc_count(trace->ctx, &tc_malformed_message);
  if (parts[PB_FtraceEventBundle_lost_events].value) tc_count(trace->ctx, &LOST_EVENTS);
  const tc_field *cpu = &parts[PB_FtraceEventBundle_cpu], *compact = &parts[PB_FtraceEventBundle_compact_sched];
  uint64_t ftrace_clock = parts[PB_FtraceEventBundle_ftrace_clock].value;
  bundle_state bundle = {decoder, sequence, (uint16_t)cpu->value,
                         clock_of(decoder->clocks, ftrace_clock, sequence->id)};
  if (!cpu->number || cpu->value >= TC_MAX_CPUS || !bundle.clock) {
    if (compact->number || parts[PB_FtraceEventBundle_event].number) tc_count(trace->ctx, &BAD_BUNDLE);
    return;
  }
  if (ftrace_clock && parts[PB_FtraceEventBundle_ftrace_timestamp].number) {
    tc_clocks_link(decoder->clocks, bundle.clock, (int64_t)parts[PB_FtraceEventBundle_ftrace_timestamp].value,
                   clock_of(decoder->clocks, 0, 0), (int64_t)parts[PB_FtraceEventBundle_boot_timestamp].value);
  }
  note_first_bundle(&bundle, parts);
  if (compact->number) decode_compact(&bundle, compact->bytes);
  cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_FtraceEventBundle_event) decode_event(&bundle, field.bytes);
  }
}

void tc_ftrace_decode_stats(tc_ftrace_decoder *decoder, tc_str ftrace_stats) {
  if (tc_find_field(ftrace_stats, PB_FtraceStats_preserve_ftrace_buffer).value) decoder->preserves_buffer = true;
  bool is_end = tc_find_field(ftrace_stats, PB_FtraceStats_phase).value == PB_FtraceStats_Phase_END_OF_TRACE;
  TC_EACH_FIELD(field, ftrace_stats) {
    uint64_t cpu = tc_find_field(field.bytes, PB_FtraceCpuStats_cpu).value;
    if (field.number != PB_FtraceStats_cpu_stats || cpu >= TC_MAX_CPUS) continue;
    *(is_end ? &decoder->cpus[cpu].lost_at_end : &decoder->cpus[cpu].lost_at_start) =
        tc_find_field(field.bytes, PB_FtraceCpuStats_overrun).value +
        tc_find_field(field.bytes, PB_FtraceCpuStats_dropped_events).value;
  }
}

void tc_ftrace_decoder_finish(tc_ftrace_decoder *decoder) {
  if (decoder->preserves_buffer) decoder->trace->ftrace_start_ns = 0;
  for (size_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
    uint64_t before = decoder->cpus[cpu].lost_at_start, after = decoder->cpus[cpu].lost_at_end;
    if (after > before) tc_count_many(decoder->trace->ctx, &OVERRUN, after - before);
  }
}
