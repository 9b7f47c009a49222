#include "input/perfetto/data/data.h"

#include "base/numbers.h"

typedef struct {
  double value;
  uint64_t track;
} kept_sample;

void tc_keep_sample(const tc_payload_context *at, tc_time time, uint32_t track, double value) {
  kept_sample sample = {value, track};
  tc_keep_for_events(at, time, (tc_str){(const uint8_t *)&sample, sizeof sample});
}

void tc_interpret_sample(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  kept_sample sample;
  memcpy(&sample, message.data, sizeof sample);
  tc_give_sample(trackers, (uint32_t)sample.track, ts_ns, sample.value);
}

tc_str tc_number_label(uint8_t *room, int64_t number) { return tc_str_between(room, tc_print_int(room, number)); }
