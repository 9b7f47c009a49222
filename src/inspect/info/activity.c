#include "inspect/info/activity.h"

static bool double_width(tc_ctx *ctx, tc_activity *activity) {
  uint64_t *wider = tc_alloc(ctx, TC_FINE_BUCKETS, sizeof *wider);
  if (!wider) return false;
  uint64_t first = activity->first >> activity->shift;
  for (uint64_t index = 0; index <= (activity->last >> activity->shift) - first; index++) {
    wider[(first + index) / 2 % TC_FINE_BUCKETS] += activity->counts[(first + index) % TC_FINE_BUCKETS];
  }
  tc_free(ctx, activity->counts);
  activity->counts = wider;
  activity->shift++;
  return true;
}

bool tc_activity_reach(tc_ctx *ctx, tc_activity *activity, int64_t ns) {
  uint64_t time = tc_activity_time(ns);
  if (!activity->counts) {
    *activity = (tc_activity){time, time, 0, tc_alloc(ctx, TC_FINE_BUCKETS, sizeof *activity->counts)};
    return activity->counts;
  }
  uint64_t first = TC_MIN(activity->first, time), last = TC_MAX(activity->last, time);
  while ((last >> activity->shift) - (first >> activity->shift) >= TC_FINE_BUCKETS) {
    if (!double_width(ctx, activity)) return false;
  }
  activity->first = first;
  activity->last = last;
  return true;
}

size_t tc_activity_sum(const tc_activity *activity, uint64_t counts[TC_ACTIVITY_BUCKETS], uint64_t *bucket_ns) {
  memset(counts, 0, TC_ACTIVITY_BUCKETS * sizeof *counts);
  *bucket_ns = (activity->last - activity->first) / TC_ACTIVITY_BUCKETS + 1;
  if (!activity->counts) return 0;
  uint64_t first = activity->first >> activity->shift;
  for (uint64_t index = 0; index <= (activity->last >> activity->shift) - first; index++) {
    uint64_t since_first = index ? ((first + index) << activity->shift) - activity->first : 0;
    counts[since_first / *bucket_ns] += activity->counts[(first + index) % TC_FINE_BUCKETS];
  }
  return (size_t)((activity->last - activity->first) / *bucket_ns + 1);
}
