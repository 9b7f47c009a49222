// Intersects two lists of spans of time. It sorts them, and after that takes time in proportion to the result.
// A span whose duration is 0 or negative is an instant, which meets a span that holds its time, from its start up to
// but not at its end, and an instant at that time. Spans of one list may overlap.
#pragma once

#include "base/vector.h"

enum { TC_LEFT, TC_RIGHT, TC_SIDES };
#define TC_NO_SPAN UINT32_MAX

typedef struct {
  int64_t partition, ts, dur;
  // For each side, the caller's own number for a row, or TC_NO_SPAN.
  uint32_t rows[TC_SIDES];
} tc_span;

typedef TC_VEC(tc_span) tc_spans;

typedef struct {
  tc_spans spans;
  // Without partitions, its spans meet those of all the other side's partitions.
  bool is_partitioned;
  // The result also has the parts of its spans that meet nothing.
  bool is_kept;
} tc_join_side;

// Gives the result in order of partition and time, and spoils the sides. If memory runs out, the context has failed.
void tc_spans_join(tc_ctx *ctx, tc_join_side sides[TC_SIDES], tc_spans *result);

// The first of the sorted spans that is not before this partition and time.
uint32_t tc_spans_search(const tc_spans *spans, int64_t partition, int64_t ts);
