#include "inspect/info/event_times.h"

static const tc_anomaly UNPLACED = {"event_without_time",
                                    "events without a usable time, left out of the duration and the activity"};

enum { MAX_WAITING_TIMES = 1 << 22, RETRIES_PER_STEP = 1 << 16 };

void tc_event_times_postpone(tc_event_times *times, tc_time time) {
  if (time.state == TC_TIME_KNOWN || times->waiting.count == MAX_WAITING_TIMES) {
    tc_count(times->summary->ctx, &UNPLACED);
  } else {
    TC_VEC_PUSH(times->summary->ctx, &times->waiting, time);
  }
}

bool tc_event_times_finish(tc_event_times *times) {
  for (int count = 0; count < RETRIES_PER_STEP && times->retried < times->waiting.count; count++) {
    tc_time time = tc_clocks_retry(times->clocks, times->waiting.items[times->retried++]);
    tc_event_times_add(times, time.state == TC_TIME_KNOWN ? time : tc_known_time(-1));
  }
  return times->retried == times->waiting.count;
}
