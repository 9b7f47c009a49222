// Gathers the counter values of one track event in their stored form (input/records.h). An incremental counter must
// be summed here, in file order. It keeps one sum for each sequence and track that may be incremental.
#pragma once

#include "input/perfetto/sequences.h"
#include "timeline/trace.h"

typedef struct {
  uint32_t sequence, track, breaks;
  uint64_t integer;
  double real;
} tc_running_sum;

typedef struct {
  tc_trace *trace;
  tc_buf stored;
  tc_map sum_by_track;
  TC_VEC(tc_running_sum) sums;
  // The number of the one last used: Chrome adds to the same sum in every event of a sequence.
  uint32_t latest;
} tc_counter_values;

// `flags` are TC_VALUE_IS_DOUBLE, when `bits` are those of a double, and TC_VALUE_IS_EXTRA.
void tc_counter_values_add(tc_counter_values *values, const tc_sequence *sequence, uint32_t track, uint32_t flags,
                           uint64_t bits);
