#include "inspect/info/event_scan.h"

#include "fields.h"

typedef struct {
  int64_t ns;
  // The sequence's `breaks` when the time was set. It does not outlast one.
  uint32_t breaks;
} running_time;

tc_str tc_phase_kind(uint8_t phase) {
  static const char *const KINDS[][2] = {
      {"B", "slice_begin"},  {"E", "slice_end"},    {"X", "slice"},      {"Ii", "instant"},
      {"C", "counter"},      {"bS", "async_begin"}, {"eF", "async_end"}, {"nTp", "async_step"},
      {"stf", "flow"},       {"NOD", "object"},     {"P", "sample"},     {"M", "metadata"},
      {"vV", "memory_dump"}, {"R", "mark"},         {"c", "clock_sync"}, {"()", "context"},
  };
  for (size_t index = 0; phase && index < TC_COUNT_OF(KINDS); index++) {
    if (strchr(KINDS[index][0], phase)) return tc_str_of(KINDS[index][1]);
  }
  return TC_STR("(unknown)");
}

static uint32_t tally_of_kind(tc_event_scan *scan, uint64_t type, uint64_t phase) {
  static const uint8_t PHASES[TC_TRACK_EVENT_TYPES] = {[PB_TrackEvent_Type_TYPE_SLICE_BEGIN] = 'B',
                                                       [PB_TrackEvent_Type_TYPE_SLICE_END] = 'E',
                                                       [PB_TrackEvent_Type_TYPE_INSTANT] = 'I',
                                                       [PB_TrackEvent_Type_TYPE_COUNTER] = 'C'};
  if (!phase && type == PB_TrackEvent_Type_TYPE_STATE) {
    return tc_summary_tally(scan->times->summary, TC_TALLY_TRACK_EVENT, TC_STR("state"));
  }
  if (!phase && type < TC_TRACK_EVENT_TYPES) phase = PHASES[type];
  if (phase >= TC_PHASES) phase = 0;
  uint32_t *tally = &scan->tally_by_phase[phase];
  if (!*tally) *tally = tc_summary_tally(scan->times->summary, TC_TALLY_TRACK_EVENT, tc_phase_kind((uint8_t)phase));
  return *tally;
}

static void add_categories(tc_summary *summary, const tc_sequence *sequence, const tc_field *field, size_t bytes) {
  tc_values iids = tc_values_of(field, TC_WIRE_VARINT);
  for (uint64_t iid; tc_values_next(&iids, &iid);) {
    tc_interned *entry = tc_sequence_find(sequence, PB_InternedData_event_categories, iid);
    if (!entry) continue;
    if (!entry->memo) entry->memo = tc_summary_tally(summary, TC_TALLY_CATEGORY, entry->text);
    tc_summary_add(summary, entry->memo, 1, bytes);
  }
}

static int64_t ns_of(uint64_t microseconds) { return tc_wrapping_mul((int64_t)microseconds, 1000); }

static tc_time own_time(tc_event_scan *scan, const tc_sequence *sequence, const tc_field *given) {
  int64_t ns = ns_of(given->value);
  if (given->number == PB_TrackEvent_timestamp_delta_us) {
    running_time *running = sequence->extra;
    if (!running || running->breaks != sequence->breaks) return tc_known_time(-1);
    ns = running->ns = tc_wrapping_add(running->ns, ns);
  }
  tc_clocks *clocks = scan->times->clocks;
  uint32_t monotonic = tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC, 0);
  return tc_known_time(ns < 0 || !monotonic ? -1 : tc_clocks_convert(clocks, monotonic, ns).ns);
}

void tc_event_scan_add(tc_event_scan *scan, tc_sequence *sequence, const tc_packet *packet, tc_str event,
                       tc_time time) {
  tc_summary *summary = scan->times->summary;
  size_t bytes = packet->bytes.size;
  uint64_t type = 0, phase = 0;
  if (!packet->has_timestamp) time = tc_known_time(-1);
  tc_cursor cursor = tc_cursor_over(event);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    switch (field.number) {
      case PB_TrackEvent_type: type = field.value; break;
      case PB_TrackEvent_legacy_event: phase = tc_find_field(field.bytes, PB_TrackEvent_LegacyEvent_phase).value; break;
      case PB_TrackEvent_category_iids: add_categories(summary, sequence, &field, bytes); break;
      case PB_TrackEvent_categories:
        tc_summary_add(summary, tc_summary_tally(summary, TC_TALLY_CATEGORY, field.bytes), 1, bytes);
        break;
      case PB_TrackEvent_timestamp_delta_us:
      case PB_TrackEvent_timestamp_absolute_us: time = own_time(scan, sequence, &field); break;
      default: break;
    }
  }
  tc_summary_add(summary, tally_of_kind(scan, type, phase), 1, bytes);
  if (phase != 'M') tc_event_times_add(scan->times, time);
}

void tc_event_scan_thread(tc_event_scan *scan, tc_sequence *sequence, tc_str thread_descriptor) {
  if (!sequence->is_valid) return;
  if (!sequence->extra) sequence->extra = TC_NEW(scan->times->summary->ctx, running_time);
  running_time *running = sequence->extra;
  uint64_t reference_us = tc_find_field(thread_descriptor, PB_ThreadDescriptor_reference_timestamp_us).value;
  if (running) *running = (running_time){ns_of(reference_us), sequence->breaks};
}
