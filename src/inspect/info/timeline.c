#include "inspect/info/timeline.h"

static const tc_anomaly UNPLACED = {"event_without_time",
                                    "events without a usable time, left out of the duration and the activity"};

enum { MAX_WAITING_TIMES = 1 << 22, RETRIES_PER_STEP = 1 << 16 };

void tc_timeline_postpone(tc_timeline *timeline, tc_time time) {
  if (time.state == TC_TIME_KNOWN || timeline->waiting.count == MAX_WAITING_TIMES) {
    tc_count(timeline->summary->ctx, &UNPLACED);
  } else {
    TC_VEC_PUSH(timeline->summary->ctx, &timeline->waiting, time);
  }
}

bool tc_timeline_finish(tc_timeline *timeline) {
  for (int count = 0; count < RETRIES_PER_STEP && timeline->retried < timeline->waiting.count; count++) {
    tc_time time = tc_clocks_retry(timeline->clocks, timeline->waiting.items[timeline->retried++]);
    tc_timeline_add(timeline, time.state == TC_TIME_KNOWN ? time : tc_known_time(-1));
  }
  return timeline->retried == timeline->waiting.count;
}
