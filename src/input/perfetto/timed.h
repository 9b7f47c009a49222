// Adds records whose time may not be in the trace clock yet. Those wait in a store of their own until the input ends.
#pragma once

#include "input/perfetto/clocks.h"
#include "input/records.h"

typedef struct {
  tc_time time;
  tc_lane lane;
  uint32_t packet_serial;
} tc_waiting_header;

// Counts the loss of a record whose time is below 0.
void tc_timed_drop(tc_trace *trace);

// As tc_store_reserve. NULL also for a record that must be dropped.
TC_MUST_CHECK TC_INLINE uint8_t *tc_timed_reserve(tc_trace *trace, tc_lane lane, tc_time time, size_t max_bytes) {
  if (TC_LIKELY(time.state == TC_TIME_KNOWN)) {
    if (TC_LIKELY(time.ns >= 0)) return tc_store_reserve(trace->lanes[lane], max_bytes);
    tc_timed_drop(trace);
    return NULL;
  }
  tc_waiting_header header = {time, lane, trace->packet_serial};
  uint8_t *at = tc_store_reserve(trace->waiting, sizeof header + max_bytes);
  return at ? (uint8_t *)memcpy(at, &header, sizeof header) + sizeof header : NULL;
}

TC_INLINE void tc_timed_commit(tc_trace *trace, tc_lane lane, tc_time time, tc_record_kind kind, uint8_t *end) {
  bool is_known = time.state == TC_TIME_KNOWN;
  tc_store_commit(is_known ? trace->lanes[lane] : trace->waiting, is_known ? time.ns : 0, kind, end);
}

// A record of a struct and the bytes after it.
void tc_timed_add(tc_trace *trace, tc_lane lane, tc_time time, tc_record_kind kind, tc_str head, tc_str tail);
#define TC_BYTES_OF(value) ((tc_str){(const uint8_t *)&(value), sizeof(value)})

typedef struct {
  bool has_started;
  uint32_t packet_serial;
  tc_time time;
} tc_retry;

// Moves some waiting records to their lanes. Returns false once there are none left. `retry` starts zeroed.
bool tc_timed_retry_some(tc_trace *trace, tc_clocks *clocks, tc_retry *retry);
