#include "inspect/info/ftrace_scan.h"

static const tc_anomaly EARLY_EVENT = {"ftrace_before_start",
                                       "kernel events from before tracing started, which a conversion drops", TC_NOTE};

enum { MAX_DESCRIBED_EVENTS = 1 << 16, HELD_TIMES = 1 << 18 };

static uint32_t find_tally(tc_ftrace_scan *scan, uint32_t number, tc_str payload) {
  if (number == PB_FtraceEvent_generic) {
    return tc_summary_tally(scan->summary, TC_TALLY_FTRACE,
                            tc_find_field(payload, PB_GenericFtraceEvent_event_name).bytes);
  }
  uint32_t tally = tc_map_get(&scan->described_tallies, number, 0);
  if (tally) return tally;
  if (!scan->schema) scan->schema = tc_schema_create(scan->summary->ctx, &tc_schema_ftrace);
  if (!scan->schema) return 0;
  const tc_schema_type *type = tc_schema_find_type(scan->schema, TC_STR("perfetto.protos.FtraceEvent"));
  const tc_schema_field *field = tc_schema_find_field(scan->schema, type, number);
  tally = tc_summary_tally(scan->summary, TC_TALLY_FTRACE, field ? field->name : TC_STR("(unknown)"));
  if (number < TC_CACHED_EVENT_KINDS) scan->tally_by_number[number] = tally;
  return tally;
}

static void describe_event(tc_ftrace_scan *scan, uint64_t number, tc_str descriptor) {
  if (number < TC_CACHED_EVENT_KINDS || scan->described_tallies.count == MAX_DESCRIBED_EVENTS) return;
  uint32_t *tally = tc_map_entry(scan->summary->ctx, &scan->described_tallies, number, 0);
  if (tally && !*tally) {
    *tally = tc_summary_tally(scan->summary, TC_TALLY_FTRACE, tc_find_field(descriptor, PB_DescriptorProto_name).bytes);
  }
}

static void place_now(tc_ftrace_scan *scan, tc_time time) {
  if (time.state == TC_TIME_KNOWN && time.ns >= 0 && time.ns < scan->started_ns && !scan->stats.preserves_buffer) {
    tc_count(scan->summary->ctx, &EARLY_EVENT);
  } else {
    tc_event_times_add(scan->times, time);
  }
}

static void place(tc_ftrace_scan *scan, uint64_t timestamp) {
  tc_time time =
      scan->clock ? tc_clocks_convert(scan->times->clocks, scan->clock, (int64_t)timestamp) : tc_known_time(-1);
  if (scan->held.count < HELD_TIMES) {
    TC_VEC_PUSH(scan->summary->ctx, &scan->held, time);
  } else {
    place_now(scan, time);
  }
}

static void scan_event(tc_ftrace_scan *scan, const tc_bundle_event *event) {
  uint32_t kind = event->payload.number;
  uint32_t tally = kind < TC_CACHED_EVENT_KINDS ? scan->tally_by_number[kind] : 0;
  if (!tally) tally = find_tally(scan, kind, event->payload.bytes);
  tc_summary_add(scan->summary, tally, 1, event->whole_field.size);
  place(scan, event->has_timestamp ? event->timestamp : UINT64_MAX);
  if (kind == PB_FtraceEvent_print) {
    tc_summary_marker_seen(scan->summary, tc_find_field(event->payload.bytes, PB_PrintFtraceEvent_buf).bytes);
  }
}

static void scan_columns(tc_ftrace_scan *scan, tc_sched_kind kind, tc_str name) {
  tc_cursor deltas = scan->compact.columns[kind][TC_SCHED_TIME];
  uint64_t count = 0;
  for (uint64_t timestamp = 0, delta; tc_cursor_varint(&deltas, &delta); count++) place(scan, timestamp += delta);
  uint32_t tally = tc_summary_tally(scan->summary, TC_TALLY_FTRACE, name);
  tc_summary_add(scan->summary, tally, count, scan->compact.bytes[kind]);
}

void tc_ftrace_scan_bundle(tc_ftrace_scan *scan, uint32_t sequence_id, tc_str bytes) {
  tc_bundle bundle = tc_bundle_read(bytes);
  tc_str descriptor;
  for (uint64_t number; tc_bundle_next_description(&bundle, &number, &descriptor);) {
    describe_event(scan, number, descriptor);
  }
  if (bundle.has_lost_events) tc_count(scan->summary->ctx, &tc_ftrace_lost_events);
  scan->clock = tc_bundle_clock(&bundle, scan->times->clocks, sequence_id);
  tc_compact_sched_read(scan->summary->ctx, bundle.compact, &scan->compact);
  scan_columns(scan, TC_SCHED_SWITCH, TC_STR("sched_switch"));
  scan_columns(scan, TC_SCHED_WAKING, TC_STR("sched_waking"));
  tc_cursor events = bundle.events;
  for (tc_bundle_event event; tc_bundle_next_event(&events, &event);) scan_event(scan, &event);
}

void tc_ftrace_scan_started(tc_ftrace_scan *scan, int64_t ns) {
  if (!scan->started_ns || ns < scan->started_ns) scan->started_ns = ns;
}

void tc_ftrace_scan_finish(tc_ftrace_scan *scan) {
  for (uint32_t index = 0; index < scan->held.count; index++) {
    tc_time time = tc_clocks_retry(scan->times->clocks, scan->held.items[index]);
    place_now(scan, time.state == TC_TIME_KNOWN ? time : tc_known_time(-1));
  }
  tc_ftrace_stats_count_losses(&scan->stats, scan->summary->ctx);
}
