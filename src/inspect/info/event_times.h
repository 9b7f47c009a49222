// Places the events of a Perfetto trace in a summary's activity. A time whose clock is described later waits for that.
#pragma once

#include "input/perfetto/clocks.h"
#include "inspect/info/summary.h"

typedef struct {
  tc_summary *summary;
  tc_clocks *clocks;
  TC_VEC(tc_time) waiting;
  uint32_t retried;
} tc_event_times;

void tc_event_times_postpone(tc_event_times *times, tc_time time);

TC_INLINE void tc_event_times_add(tc_event_times *times, tc_time time) {
  if (time.state == TC_TIME_KNOWN && time.ns >= 0) {
    tc_activity_add(times->summary->ctx, &times->summary->activity, time.ns);
  } else {
    tc_event_times_postpone(times, time);
  }
}

// At the end of the input. Call it until it returns true.
TC_MUST_CHECK bool tc_event_times_finish(tc_event_times *times);
