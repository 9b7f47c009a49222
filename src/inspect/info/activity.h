// Counts events over time in one pass, although their range is not known beforehand. It keeps a fixed number of fine
// buckets, which double in width when the range outgrows them. A zeroed one is empty.
#pragma once

#include "base/context.h"

enum { TC_FINE_BUCKETS = 1 << 15, TC_ACTIVITY_BUCKETS = 256 };

typedef struct {
  // Of the times so far, moved up by 2^63 to make them unsigned.
  uint64_t first, last;
  unsigned shift;
  // A ring, indexed by time >> shift. NULL until the first event.
  uint64_t *counts;
} tc_activity;

TC_INLINE uint64_t tc_activity_time(int64_t ns) { return (uint64_t)ns ^ (uint64_t)1 << 63; }
static inline int64_t tc_activity_first_ns(const tc_activity *activity) {
  return (int64_t)tc_activity_time((int64_t)activity->first);
}

// Widens the range to hold this time. False when out of memory.
bool tc_activity_reach(tc_ctx *ctx, tc_activity *activity, int64_t ns);

TC_INLINE void tc_activity_add(tc_ctx *ctx, tc_activity *activity, int64_t ns) {
  uint64_t time = tc_activity_time(ns);
  bool is_in_range = time >= activity->first && time <= activity->last && activity->counts;
  if (is_in_range || tc_activity_reach(ctx, activity, ns))
    activity->counts[(time >> activity->shift) % TC_FINE_BUCKETS]++;
}

// Sums the counts into equal buckets from the first event on, and returns how many those are. An event within a
// 64th of a bucket after its start may be counted in the one before.
size_t tc_activity_sum(const tc_activity *activity, uint64_t counts[TC_ACTIVITY_BUCKETS], uint64_t *bucket_ns);
