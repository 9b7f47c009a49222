// Places the events of a Perfetto trace in a summary's activity. A time whose clock is described later waits for that.
#pragma once

#include "input/perfetto/clocks.h"
#include "inspect/info/summary.h"

typedef struct {
  tc_summary *summary;
  tc_clocks *clocks;
  TC_VEC(tc_time) waiting;
  uint32_t retried;
} tc_timeline;

void tc_timeline_postpone(tc_timeline *timeline, tc_time time);

TC_INLINE void tc_timeline_add(tc_timeline *timeline, tc_time time) {
  if (time.state == TC_TIME_KNOWN && time.ns >= 0) {
    tc_activity_add(timeline->summary->ctx, &timeline->summary->activity, time.ns);
  } else {
    tc_timeline_postpone(timeline, time);
  }
}

// At the end of the input. Call it until it returns true.
TC_MUST_CHECK bool tc_timeline_finish(tc_timeline *timeline);
