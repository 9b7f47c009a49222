// Compiled for size.
#include "input/perfetto/timed.h"

static const tc_anomaly NEGATIVE_TIME = {"time_out_of_range", "events with a time below 0 or past 2^63 ns, dropped"};
static const tc_anomaly UNKNOWN_CLOCK = {"unknown_clock",
                                         "events on a clock that no snapshot links to the trace's, dropped"};

enum { RECORDS_PER_STEP = 1 << 14 };

void tc_timed_drop(tc_trace *trace) { tc_count(trace->ctx, &NEGATIVE_TIME); }

void tc_timed_add(tc_trace *trace, tc_lane lane, tc_time time, tc_record_kind kind, tc_str head, tc_str tail) {
  uint8_t *at = tc_timed_reserve(trace, lane, time, head.size + tail.size);
  if (at) tc_timed_commit(trace, lane, time, kind, tc_copy(tc_copy(at, head.data, head.size), tail.data, tail.size));
}

bool tc_timed_retry_some(tc_trace *trace, tc_clocks *clocks, tc_retry *retry) {
  if (!retry->has_started) tc_store_rewind(trace->waiting);
  retry->has_started = true;
  for (int count = 0; count < RECORDS_PER_STEP && !tc_spool_is_full(trace->spool); count++) {
    tc_record record;
    if (!tc_store_next(trace->waiting, &record)) {
      tc_store_clear(trace->waiting);
      return false;
    }
    tc_waiting_header header;
    memcpy(&header, record.bytes.data, sizeof header);
    // The records of one packet share its timestamp, which must move an incremental clock only once.
    bool is_unread = header.time.state == TC_TIME_UNREAD;
    tc_time time =
        is_unread && header.packet_serial == retry->packet_serial ? retry->time : tc_clocks_retry(clocks, header.time);
    if (is_unread) *retry = (tc_retry){true, header.packet_serial, time};
    if (time.state != TC_TIME_KNOWN) {
      tc_count(trace->ctx, &UNKNOWN_CLOCK);
      continue;
    }
    if (header.lane == TC_LANE_EVENTS && time.ns >= 0)
      (record.kind == TC_RECORD_PAYLOAD ? tc_trace_note_data_time : tc_trace_note_time)(trace, time.ns);
    tc_timed_add(trace, header.lane, time, (tc_record_kind)record.kind, tc_str_skip(record.bytes, sizeof header),
                 TC_STR(""));
  }
  return true;
}
