// Finds how much of one end of a trace fits a size. The output is first written only to be measured, with each event's
// bytes booked to a bucket of time. What is sure to lie beyond the cut is skipped, and never printed. If the bucket at
// the limit is coarse, it is measured again, more finely.
#pragma once

#include "timeline/consumer.h"
#include "timeline/cut/selection.h"

enum { TC_TRUNCATION_BUCKETS = 1 << 14 };

typedef struct {
  const tc_trace *trace;
  bool keeps_end;
  uint64_t max_bytes;
  // What the writer writes to. Events are taken out again as they come.
  tc_buf *out;
  // Of what is kept at any cut. The caller adds what is left in `out`.
  uint64_t fixed_bytes;

  tc_sink next;
  // An event's key is its start or, to keep the end, the complement of its end. The lowest keys are kept.
  int64_t lowest_key, highest_key;
  uint64_t bucket_width;
  uint64_t bytes_below, bytes_above;
  uint64_t buckets[TC_TRUNCATION_BUCKETS];
  // Events with keys above `reach` are skipped. The buckets are exact only below the lowest key that was skipped.
  int64_t reach, lowest_skipped_key;
  // To keep the end, a replay starts by measuring only a sample, from which it guesses where the cut will be.
  bool may_guess, is_sampling;
  uint64_t calls, sampled_bytes, lane_records;
  tc_replay_position position;
  // By track: the size of its last sample, which stands until the next.
  tc_map sample_bytes;
  // It has been decided, and not everything fits.
  bool has_cut;
} tc_truncation;

// Once the trace has its identities.
tc_truncation *tc_truncation_create(const tc_trace *trace, tc_buf *out, bool keeps_end, uint64_t max_bytes);
// Puts it in front of the plan's sink.
void tc_truncation_attach(tc_truncation *truncation, tc_replay_plan *plan);
// After a measurement. Narrows the selection, or fails the job if nothing fits; or returns false to ask for another.
bool tc_truncation_decide(tc_truncation *truncation, tc_selection *selection);
