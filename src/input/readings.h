// Declares which field of a message is the value of which counter.
#pragma once

#include "timeline/patterns.h"

typedef enum { TC_UNSIGNED, TC_SIGNED, TC_FLOAT, TC_KIB } tc_reading_form;

typedef struct {
  uint32_t field;
  tc_reading_form form;
  tc_track_pattern track;
} tc_reading;

// KiB become bytes.
double tc_reading_value(tc_reading_form form, uint64_t field_value);

// Gives a sample for each field of `message` that is among `readings`, which end with a zeroed one.
void tc_give_readings(tc_trackers *trackers, int64_t ts_ns, tc_str message, const tc_reading *readings, tc_str label,
                      uint32_t owner);
