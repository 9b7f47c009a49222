#include "inspect/info/ftrace_scan.h"

#include "base/limits.h"
#include "fields.h"
#include "wire/schema.h"

static const tc_anomaly LOST_EVENTS = {"ftrace_lost_events", "places where the kernel lost events"};
static const tc_anomaly OVERRUN = {"ftrace_overrun", "events that the kernel's buffers overwrote or dropped"};
static const tc_anomaly EARLY_EVENT = {"ftrace_before_start",
                                       "kernel events from before tracing started, which a conversion drops"};

enum { CACHED_NUMBERS = 1024, MAX_DESCRIBED_EVENTS = 1 << 16, HELD_TIMES = 1 << 18 };

struct tc_ftrace_scan {
  tc_timeline *timeline;
  tc_summary *summary;
  tc_schema *schema;
  uint32_t tally_by_number[CACHED_NUMBERS];
  tc_map described_tallies;
  int64_t started_ns;
  bool keeps_early_events;
  // The first times wait, since the packet that says when tracing started may follow their bundles.
  TC_VEC(tc_time) held;
  // Of the current bundle.
  uint32_t clock;
  // By phase: at the start of the trace, and at its end.
  uint64_t lost[TC_MAX_CPUS][2];
};

tc_ftrace_scan *tc_ftrace_scan_create(tc_timeline *timeline) {
  tc_ftrace_scan *scan = TC_NEW(timeline->summary->ctx, tc_ftrace_scan);
  if (!scan) return NULL;
  scan->timeline = timeline;
  scan->summary = timeline->summary;
  return scan;
}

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
  if (number < CACHED_NUMBERS) scan->tally_by_number[number] = tally;
  return tally;
}

static void describe_event(tc_ftrace_scan *scan, tc_str description) {
  uint64_t number = tc_find_field(description, PB_FtraceEventBundle_GenericEventDescriptor_field_id).value;
  tc_str descriptor = tc_find_field(description, PB_FtraceEventBundle_GenericEventDescriptor_event_descriptor).bytes;
  if (number < CACHED_NUMBERS || scan->described_tallies.count == MAX_DESCRIBED_EVENTS) return;
  uint32_t *tally = tc_map_entry(scan->summary->ctx, &scan->described_tallies, number, 0);
  if (tally && !*tally) {
    *tally = tc_summary_tally(scan->summary, TC_TALLY_FTRACE, tc_find_field(descriptor, PB_DescriptorProto_name).bytes);
  }
}

static void place_now(tc_ftrace_scan *scan, tc_time time) {
  if (time.state == TC_TIME_KNOWN && time.ns >= 0 && time.ns < scan->started_ns && !scan->keeps_early_events) {
    tc_count(scan->summary->ctx, &EARLY_EVENT);
  } else {
    tc_timeline_add(scan->timeline, time);
  }
}

static void place(tc_ftrace_scan *scan, uint64_t timestamp) {
  tc_time time =
      scan->clock ? tc_clocks_convert(scan->timeline->clocks, scan->clock, (int64_t)timestamp) : tc_known_time(-1);
  if (scan->held.count < HELD_TIMES) {
    TC_VEC_PUSH(scan->summary->ctx, &scan->held, time);
  } else {
    place_now(scan, time);
  }
}

static void scan_event(tc_ftrace_scan *scan, tc_str event, size_t field_bytes) {
  uint64_t timestamp = UINT64_MAX;
  tc_field payload = {0};
  tc_cursor cursor = tc_cursor_over(event);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_FtraceEvent_timestamp) timestamp = field.value;
    if (field.type == TC_WIRE_BYTES) payload = field;
  }
  uint32_t tally = payload.number < CACHED_NUMBERS ? scan->tally_by_number[payload.number] : 0;
  tc_summary_add(scan->summary, tally ? tally : find_tally(scan, payload.number, payload.bytes), 1, field_bytes);
  place(scan, timestamp);
  if (payload.number == PB_FtraceEvent_print) {
    tc_summary_marker_seen(scan->summary, tc_find_field(payload.bytes, PB_PrintFtraceEvent_buf).bytes);
  }
}

static void scan_compact(tc_ftrace_scan *scan, tc_str compact) {
  TC_EACH_FIELD(column, compact) {
    bool is_waking = column.number >= PB_FtraceEventBundle_CompactSched_waking_timestamp;
    uint64_t count = 0;
    if (column.number == PB_FtraceEventBundle_CompactSched_switch_timestamp ||
        column.number == PB_FtraceEventBundle_CompactSched_waking_timestamp) {
      tc_values deltas = tc_values_of(&column, TC_WIRE_VARINT);
      for (uint64_t timestamp = 0, delta; tc_values_next(&deltas, &delta); count++) place(scan, timestamp += delta);
    }
    tc_str name = is_waking ? TC_STR("sched_waking") : TC_STR("sched_switch");
    tc_summary_add(scan->summary, tc_summary_tally(scan->summary, TC_TALLY_FTRACE, name), count, column.bytes.size);
  }
}

// 0 if it is none that we know.
static uint32_t clock_of_bundle(tc_clocks *clocks, uint32_t sequence_id, const tc_field *parts) {
  uint32_t boot = tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, 0);
  uint64_t kind = parts[PB_FtraceEventBundle_ftrace_clock].value;
  bool is_raw = kind == PB_FtraceClock_FTRACE_CLOCK_MONO_RAW;
  if (!is_raw && kind != PB_FtraceClock_FTRACE_CLOCK_GLOBAL && kind != PB_FtraceClock_FTRACE_CLOCK_LOCAL)
    return kind ? 0 : boot;
  uint32_t clock = tc_clocks_find(clocks, is_raw ? PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC_RAW : TC_FIRST_PRIVATE_CLOCK,
                                  sequence_id);
  const tc_field *own = &parts[PB_FtraceEventBundle_ftrace_timestamp];
  if (own->number && clock && boot) {
    tc_clocks_link(clocks, clock, (int64_t)own->value, boot, (int64_t)parts[PB_FtraceEventBundle_boot_timestamp].value);
  }
  return clock;
}

void tc_ftrace_scan_bundle(tc_ftrace_scan *scan, uint32_t sequence_id, tc_str bundle) {
  tc_field parts[PB_FtraceEventBundle_boot_timestamp + 1] = {0};
  tc_cursor cursor = tc_cursor_over(bundle);
  tc_field field;
  while (tc_cursor_next(&cursor, &field)) {
    if (field.number == PB_FtraceEventBundle_generic_event_descriptors) describe_event(scan, field.bytes);
    if (field.number < TC_COUNT_OF(parts)) parts[field.number] = field;
  }
  if (parts[PB_FtraceEventBundle_lost_events].value) tc_count(scan->summary->ctx, &LOST_EVENTS);
  scan->clock = clock_of_bundle(scan->timeline->clocks, sequence_id, parts);
  scan_compact(scan, parts[PB_FtraceEventBundle_compact_sched].bytes);
  cursor = tc_cursor_over(bundle);
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    if (field.number == PB_FtraceEventBundle_event) scan_event(scan, field.bytes, (size_t)(cursor.at - start));
  }
}

void tc_ftrace_scan_stats(tc_ftrace_scan *scan, tc_str ftrace_stats) {
  scan->keeps_early_events |= tc_find_field(ftrace_stats, PB_FtraceStats_preserve_ftrace_buffer).value != 0;
  bool is_end = tc_find_field(ftrace_stats, PB_FtraceStats_phase).value == PB_FtraceStats_Phase_END_OF_TRACE;
  TC_EACH_FIELD(stats, ftrace_stats) {
    uint64_t cpu = tc_find_field(stats.bytes, PB_FtraceCpuStats_cpu).value;
    if (stats.number != PB_FtraceStats_cpu_stats || cpu >= TC_MAX_CPUS) continue;
    scan->lost[cpu][is_end] = tc_find_field(stats.bytes, PB_FtraceCpuStats_overrun).value +
                              tc_find_field(stats.bytes, PB_FtraceCpuStats_dropped_events).value;
  }
}

void tc_ftrace_scan_started(tc_ftrace_scan *scan, int64_t ns) {
  if (!scan->started_ns || ns < scan->started_ns) scan->started_ns = ns;
}

void tc_ftrace_scan_finish(tc_ftrace_scan *scan) {
  for (uint32_t index = 0; index < scan->held.count; index++) {
    tc_time time = scan->held.items[index];
    if (time.state != TC_TIME_KNOWN) time = tc_clocks_retry(scan->timeline->clocks, time);
    place_now(scan, time.state == TC_TIME_KNOWN ? time : tc_known_time(-1));
  }
  for (size_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
    const uint64_t *lost = scan->lost[cpu];
    if (lost[1] > lost[0]) tc_count_many(scan->summary->ctx, &OVERRUN, lost[1] - lost[0]);
  }
}
