#include "input/kernel/decoder.h"

#include "input/kernel/bundle.h"
#include "input/kernel/markers.h"
#include "input/perfetto/timed.h"
#include "wire/cold.h"

static const tc_anomaly BAD_BUNDLE = {"bad_ftrace_bundle", "bundles of kernel events with a bad CPU or clock, dropped"};
static const tc_anomaly BAD_EVENT = {"bad_ftrace_event", "kernel events without a time, pid or payload, dropped"};
static const tc_anomaly BAD_COLUMNS = {"bad_compact_sched", "compact scheduling columns that are damaged, cut short"};

struct tc_ftrace_decoder {
  tc_trace *trace;
  tc_clocks *clocks;
  bool has_bundle[TC_MAX_CPUS];
  tc_ftrace_stats stats;
  tc_compact_sched compact;
  // Empty but for the event that is being decoded.
  tc_kernel_event event;
  // The pool ids of the current bundle's intern table.
  TC_VEC(uint32_t) comms;
};

typedef struct {
  tc_ftrace_decoder *decoder;
  const tc_sequence *sequence;
  uint16_t cpu;
  uint32_t clock;
  tc_clock_shift shift;
} bundle_state;

tc_ftrace_decoder *tc_ftrace_decoder_create(tc_trace *trace, tc_clocks *clocks) {
  tc_ftrace_decoder *decoder = TC_NEW(trace->ctx, tc_ftrace_decoder);
  if (!decoder) return NULL;
  decoder->trace = trace;
  decoder->clocks = clocks;
  return decoder;
}

TC_INLINE void add_fixed(bundle_state *bundle, uint64_t timestamp, tc_record_kind kind, const void *record,
                         size_t size) {
  tc_trace *trace = bundle->decoder->trace;
  tc_time time = tc_clocks_convert_next(bundle->decoder->clocks, bundle->clock, (int64_t)timestamp, &bundle->shift);
  uint8_t *at = tc_timed_reserve(trace, TC_LANE_SYSTEM, time, size);
  if (at) tc_timed_commit(trace, TC_LANE_SYSTEM, time, kind, (uint8_t *)memcpy(at, record, size) + size);
}

TC_INLINE void decode_columns(bundle_state *bundle, tc_sched_kind kind) {
  const tc_ftrace_decoder *decoder = bundle->decoder;
  // A local copy can stay in registers.
  tc_cursor columns[TC_SCHED_COLUMNS];
  memcpy(columns, decoder->compact.columns[kind], sizeof columns);
  uint64_t row[TC_SCHED_COLUMNS] = {0};
  while (!tc_cursor_is_done(&columns[TC_SCHED_TIME])) {
    if (!tc_sched_next_row(columns, decoder->comms.count, row)) {
      tc_count(decoder->trace->ctx, &BAD_COLUMNS);
      return;
    }
    int32_t pid = (int32_t)row[TC_SCHED_PID], prio = (int32_t)row[TC_SCHED_PRIO];
    uint32_t comm = decoder->comms.items[row[TC_SCHED_COMM]];
    if (kind == TC_SCHED_SWITCH) {
      tc_switch_record record = {bundle->cpu, (uint16_t)row[TC_SCHED_DETAIL], pid, prio, comm};
      add_fixed(bundle, row[TC_SCHED_TIME], TC_RECORD_COMPACT_SWITCH, &record, offsetof(tc_switch_record, prev_pid));
    } else {
      tc_waking_record record = {bundle->cpu, (int16_t)row[TC_SCHED_DETAIL], pid, prio, comm};
      add_fixed(bundle, row[TC_SCHED_TIME], TC_RECORD_COMPACT_WAKING, &record, sizeof record);
    }
  }
  if (!tc_cursor_is_done(&columns[TC_SCHED_COMM])) tc_count(decoder->trace->ctx, &BAD_COLUMNS);
}

TC_NOINLINE static void decode_compact(bundle_state *bundle, tc_str message) {
  tc_ftrace_decoder *decoder = bundle->decoder;
  tc_trace *trace = decoder->trace;
  tc_compact_sched_read(trace->ctx, message, &decoder->compact);
  tc_count_many(trace->ctx, &BAD_COLUMNS, decoder->compact.odd_columns);
  decoder->comms.count = 0;
  for (uint32_t index = 0; index < decoder->compact.comms.count; index++) {
    TC_VEC_PUSH(trace->ctx, &decoder->comms, tc_trace_intern(trace, decoder->compact.comms.items[index]));
  }
  decode_columns(bundle, TC_SCHED_SWITCH);
  decode_columns(bundle, TC_SCHED_WAKING);
}

TC_NOINLINE static void decode_switch(bundle_state *bundle, const tc_bundle_event *event) {
  tc_trace *trace = bundle->decoder->trace;
  tc_switch_record record = {.cpu = bundle->cpu, .next_comm = TC_NONE, .prev_comm = TC_NONE, (uint8_t)event->flags};
  tc_cursor cursor = tc_cursor_over(event->payload.bytes);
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
  add_fixed(bundle, event->timestamp, TC_RECORD_SWITCH, &record, sizeof record);
}

TC_INLINE void add_other(bundle_state *bundle, const tc_bundle_event *read) {
  tc_trace *trace = bundle->decoder->trace;
  uint32_t kind = read->payload.number;
  tc_str payload = read->payload.bytes;
  tc_ftrace_record record = {bundle->cpu, (uint8_t)read->flags, .pid = (uint32_t)read->pid, kind};
  record.symbol_field = tc_symbol_field_of(kind) & 0x3fU;
  tc_kernel_event *event = &bundle->decoder->event;
  event->number = kind;
  event->payload = payload;
  record.marker_effect = tc_marker_effect_of(event, &record.marker_pid) & 3U;
  tc_text symbol = {0};
  if (record.symbol_field) {
    tc_field id = tc_find_field(payload, record.symbol_field);
    tc_interned *entry =
        id.number ? tc_sequence_find(bundle->sequence, PB_InternedData_kernel_symbols, id.value) : NULL;
    if (entry) symbol = tc_trace_text(trace, entry->text);
    if (!entry) record.symbol_field = 0;
  }
  tc_time time =
      tc_clocks_convert_next(bundle->decoder->clocks, bundle->clock, (int64_t)read->timestamp, &bundle->shift);
  uint8_t *at = tc_timed_reserve(trace, TC_LANE_SYSTEM, time, sizeof record + tc_text_room(symbol) + payload.size);
  if (!at) return;
  at = (uint8_t *)memcpy(at, &record, sizeof record) + sizeof record;
  if (record.symbol_field) at = tc_text_encode(at, symbol);
  tc_timed_commit(trace, TC_LANE_SYSTEM, time, TC_RECORD_FTRACE, tc_copy(at, payload.data, payload.size));
}

// The hypervisor runs outside any task, so its events have no pid.
TC_NOINLINE static bool is_from_hypervisor(const tc_trace *trace, uint32_t number) {
  static const tc_str PREFIXES[] = {TC_STR_INIT("hyp_"), TC_STR_INIT("hypervisor_"), TC_STR_INIT("host_"),
                                    TC_STR_INIT("iommu_idmap"), TC_STR_INIT("psci_mem_protect")};
  const tc_schema_field *event = tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, number);
  for (size_t index = 0; event && index < TC_COUNT_OF(PREFIXES); index++) {
    if (tc_str_starts_with(event->name, PREFIXES[index])) return true;
  }
  return false;
}

TC_INLINE void decode_event(bundle_state *bundle, const tc_bundle_event *event) {
  const tc_trace *trace = bundle->decoder->trace;
  uint32_t kind = event->payload.number;
  if (!event->has_timestamp || !kind || (!event->has_pid && !is_from_hypervisor(trace, kind))) {
    tc_count(trace->ctx, &BAD_EVENT);
  } else if (kind == PB_FtraceEvent_sched_switch) {
    decode_switch(bundle, event);
  } else {
    add_other(bundle, event);
  }
}

// Makes each described event a field of FtraceEvent, like those that are built in.
TC_NOINLINE static void describe_events(tc_trace *trace, tc_bundle *bundle) {
  tc_str descriptor;
  for (uint64_t number; tc_bundle_next_description(bundle, &number, &descriptor);) {
    if (number < TC_FIRST_DESCRIBED_EVENT || number > TC_MAX_FIELD_NUMBER) continue;
    if (tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, (uint32_t)number)) continue;
    tc_schema_add_event(trace->ftrace_schema, trace->ftrace_event_type, (uint32_t)number, descriptor);
  }
}

TC_NOINLINE void tc_ftrace_decode_bundle(tc_ftrace_decoder *decoder, const tc_sequence *sequence, tc_str bytes) {
  tc_trace *trace = decoder->trace;
  if (!tc_trace_need_ftrace_schema(trace)) return;
  tc_bundle bundle = tc_bundle_read(bytes);
  describe_events(trace, &bundle);
  if (!bundle.is_well_formed) tc_count(trace->ctx, &tc_malformed_message);
  if (bundle.has_lost_events) tc_count(trace->ctx, &tc_ftrace_lost_events);
  uint32_t clock = bundle.has_cpu ? tc_bundle_clock(&bundle, decoder->clocks, sequence->id) : 0;
  if (!clock) {
    if (bundle.compact_parts || !tc_cursor_is_done(&bundle.events)) tc_count(trace->ctx, &BAD_BUNDLE);
    return;
  }
  // All CPUs have been recorded only from the latest of the times at which their first bundles start.
  if (!decoder->has_bundle[bundle.cpu] && bundle.has_start) {
    tc_time start = tc_clocks_convert(decoder->clocks, clock, (int64_t)bundle.start);
    if (start.state == TC_TIME_KNOWN) trace->ftrace_settled_ns = TC_MAX(trace->ftrace_settled_ns, start.ns);
  }
  decoder->has_bundle[bundle.cpu] = true;
  bundle_state state = {decoder, sequence, bundle.cpu, clock, TC_NO_SHIFT};
  if (bundle.compact_parts) decode_compact(&state, bundle.compact);
  tc_cursor events = bundle.events;
  for (tc_bundle_event event; tc_bundle_next_event(&events, &event);) decode_event(&state, &event);
}

void tc_ftrace_decode_stats(tc_ftrace_decoder *decoder, tc_str ftrace_stats) {
  tc_ftrace_stats_read(&decoder->stats, ftrace_stats);
}

void tc_ftrace_decoder_finish(tc_ftrace_decoder *decoder) {
  if (decoder->stats.preserves_buffer) decoder->trace->ftrace_start_ns = 0;
  tc_ftrace_stats_count_losses(&decoder->stats, decoder->trace->ctx);
}
