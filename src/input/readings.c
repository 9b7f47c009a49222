// Compiled for size.
#include "input/readings.h"

double tc_reading_value(tc_reading_form form, uint64_t field_value) {
  switch (form) {
    case TC_SIGNED: return (double)(int64_t)field_value;
    case TC_FLOAT: return tc_float_from_bits((uint32_t)field_value);
    case TC_KIB: return (double)field_value * 1024;
    default: return (double)field_value;
  }
}

void tc_give_readings(tc_trackers *trackers, int64_t ts_ns, tc_str message, const tc_reading *readings, tc_str label,
                      uint32_t owner) {
  TC_EACH_FIELD(field, message) {
    const tc_reading *reading = readings;
    while (reading->field && reading->field != field.number) reading++;
    if (!reading->field) continue;
    uint32_t track = tc_pattern_track(trackers->trace, &reading->track, label, owner);
    tc_give_sample(trackers, track, ts_ns, tc_reading_value(reading->form, field.value));
  }
}
