#include "timeline/cut/truncation.h"

#include <inttypes.h>

// A cut may leave this share of the limit unused.
enum { WASTE_DIVISOR = 50 };
// One event in so many is printed for the guess. It is a prime, so that it falls in with no pattern of the trace.
enum { SAMPLE_EVERY = 61 };
enum { CALLS_BETWEEN_REVIEWS = 1 << 14 };
// Exact measuring starts when the rest of the lane is guessed to be this many times the limit.
static const double GUESS_MARGIN = 1.15;

static void start_measuring(tc_truncation *truncation, int64_t lowest_key, int64_t highest_key) {
  truncation->lowest_key = lowest_key;
  truncation->highest_key = highest_key;
  truncation->bucket_width = ((uint64_t)highest_key - (uint64_t)lowest_key) / TC_TRUNCATION_BUCKETS + 1;
  truncation->fixed_bytes = truncation->bytes_below = truncation->bytes_above = 0;
  truncation->reach = truncation->lowest_skipped_key = INT64_MAX;
  memset(truncation->buckets, 0, sizeof truncation->buckets);
  tc_map_free(truncation->trace->ctx, &truncation->sample_bytes);
}

tc_truncation *tc_truncation_create(const tc_trace *trace, tc_buf *out, bool keeps_end, uint64_t max_bytes) {
  tc_truncation *truncation = TC_NEW(trace->ctx, tc_truncation);
  if (!truncation) return NULL;
  truncation->trace = trace;
  truncation->out = out;
  truncation->keeps_end = keeps_end;
  truncation->max_bytes = max_bytes;
  truncation->may_guess = keeps_end;
  int64_t last_ns = TC_MAX(trace->last_ns, trace->last_data_ns);
  int64_t first_ns = TC_MIN(TC_MIN(trace->first_ns, trace->first_data_ns), last_ns);
  start_measuring(truncation, keeps_end ? ~last_ns : first_ns, keeps_end ? ~first_ns : last_ns);
  return truncation;
}

static int64_t key_of(const tc_truncation *truncation, int64_t start_ns, int64_t end_ns) {
  return truncation->keeps_end ? ~end_ns : start_ns;
}

static int64_t first_key_of(const tc_truncation *truncation, uint64_t bucket) {
  return tc_wrapping_add(truncation->lowest_key, (int64_t)(bucket * truncation->bucket_width));
}

// The first bucket that does not fit, and the bytes before it.
static uint64_t first_bucket_over(const tc_truncation *truncation, uint64_t *bytes) {
  *bytes = truncation->fixed_bytes + truncation->bytes_below;
  uint64_t bucket = 0;
  while (bucket < TC_TRUNCATION_BUCKETS && *bytes + truncation->buckets[bucket] <= truncation->max_bytes)
    *bytes += truncation->buckets[bucket++];
  return bucket;
}

// The start's bookings only grow, so the cut cannot come after the first bucket that is over the limit now.
static void shorten_reach(tc_truncation *truncation) {
  uint64_t bytes, bucket = first_bucket_over(truncation, &bytes);
  uint64_t last_bucket =
      ((uint64_t)truncation->highest_key - (uint64_t)truncation->lowest_key) / truncation->bucket_width;
  if (bucket < last_bucket) truncation->reach = TC_MIN(truncation->reach, first_key_of(truncation, bucket + 1) - 1);
  // Without slices, whose ends are booked to their starts, nothing that is still to come can count.
  if (truncation->next.end || truncation->position.now_ns <= truncation->reach) return;
  truncation->position.should_stop = true;
  truncation->lowest_skipped_key = TC_MIN(truncation->lowest_skipped_key, truncation->position.now_ns);
}

// Nothing is skipped before the first review, so a trace that fits is measured only once.
static void review_guess(tc_truncation *truncation) {
  uint64_t left = truncation->position.records_left, read = truncation->lane_records - left;
  double bytes_per_record = (double)(truncation->sampled_bytes * SAMPLE_EVERY) / (double)read;
  uint64_t left_at_next_review = left - TC_MIN(left, read / (truncation->calls / CALLS_BETWEEN_REVIEWS));
  truncation->is_sampling =
      (double)left_at_next_review * bytes_per_record > GUESS_MARGIN * (double)truncation->max_bytes;
}

// Whether the event need not be printed.
TC_INLINE bool skips(tc_truncation *truncation, int64_t start_ns, int64_t end_ns) {
  if (TC_UNLIKELY(++truncation->calls % CALLS_BETWEEN_REVIEWS == 0)) {
    bool is_first = truncation->calls == CALLS_BETWEEN_REVIEWS;
    if (truncation->is_sampling || (is_first && truncation->may_guess)) review_guess(truncation);
    if (!truncation->keeps_end) shorten_reach(truncation);
  }
  int64_t key = key_of(truncation, start_ns, end_ns);
  bool is_past = truncation->is_sampling && end_ns <= truncation->position.now_ns;
  if (key <= truncation->reach && (!is_past || truncation->calls % SAMPLE_EVERY == 0)) return false;
  truncation->lowest_skipped_key = TC_MIN(truncation->lowest_skipped_key, key);
  return true;
}

// `bytes` may wrap around, to take a booking back.
static void book(tc_truncation *truncation, int64_t start_ns, int64_t end_ns, uint64_t bytes) {
  int64_t key = key_of(truncation, start_ns, end_ns);
  if (key < truncation->lowest_key) {
    truncation->bytes_below += bytes;
  } else if (key > truncation->highest_key) {
    truncation->bytes_above += bytes;
  } else {
    truncation->buckets[((uint64_t)key - (uint64_t)truncation->lowest_key) / truncation->bucket_width] += bytes;
  }
}

// Takes out what has been written since the output had `start` bytes.
static size_t take_since(tc_truncation *truncation, size_t start) {
  size_t bytes = truncation->out->size - start;
  truncation->out->size = start;
  return bytes;
}

static void book_since(tc_truncation *truncation, size_t start, int64_t start_ns, int64_t end_ns) {
  size_t bytes = take_since(truncation, start);
  if (truncation->calls % SAMPLE_EVERY == 0) truncation->sampled_bytes += bytes;
  book(truncation, start_ns, end_ns, bytes);
}

static void measure_kernel_event(void *self, const tc_kernel_event *event) {
  tc_truncation *truncation = self;
  if (skips(truncation, event->ts_ns, event->ts_ns)) return;
  size_t start = truncation->out->size;
  truncation->next.kernel_event(truncation->next.self, event);
  book_since(truncation, start, event->ts_ns, event->ts_ns);
}

static void measure_begin(void *self, tc_slice *slice) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.begin(truncation->next.self, slice);
  slice->written_bytes = (uint32_t)take_since(truncation, start);
}

static void measure_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_truncation *truncation = self;
  int64_t start_ns = slice->start.ts_ns, end_ns = end->is_missing ? INT64_MAX : TC_MAX(start_ns, end->at.ts_ns);
  if (skips(truncation, start_ns, end_ns)) return;
  size_t start = truncation->out->size;
  truncation->next.end(truncation->next.self, slice, end);
  book(truncation, start_ns, end_ns, slice->written_bytes);
  book_since(truncation, start, start_ns, end_ns);
}

static void measure_instant(void *self, tc_slice *slice) {
  tc_truncation *truncation = self;
  if (skips(truncation, slice->start.ts_ns, slice->start.ts_ns)) return;
  size_t start = truncation->out->size;
  truncation->next.instant(truncation->next.self, slice);
  book_since(truncation, start, slice->start.ts_ns, slice->start.ts_ns);
}

static void measure_sample(void *self, const tc_sample *sample) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.sample(truncation->next.self, sample);
  size_t bytes = take_since(truncation, start);
  book(truncation, sample->ts_ns, INT64_MAX, bytes);
  uint32_t *previous = truncation->keeps_end
                           ? tc_map_entry(truncation->trace->ctx, &truncation->sample_bytes, sample->place.track, 0)
                           : NULL;
  if (!previous) return;
  book(truncation, 0, INT64_MAX, 0 - (uint64_t)*previous);
  book(truncation, 0, sample->ts_ns, *previous);
  *previous = (uint32_t)bytes;
}

static void measure_arrow(void *self, const tc_arrow *arrow) {
  tc_truncation *truncation = self;
  // Arrows come last, and in no order of time. One is kept only if both of its ends are.
  truncation->is_sampling = false;
  if (skips(truncation, arrow->to.ts_ns, arrow->from.ts_ns)) return;
  size_t start = truncation->out->size;
  truncation->next.arrow(truncation->next.self, arrow);
  book_since(truncation, start, arrow->to.ts_ns, arrow->from.ts_ns);
}

static void measure_json_only(void *self, const tc_json_only_event *only) {
  tc_truncation *truncation = self;
  int64_t start_ns = only->event.start.ts_ns;
  if (start_ns != TC_NO_TIME && skips(truncation, start_ns, tc_json_only_end_ns(only))) return;
  size_t start = truncation->out->size;
  truncation->next.json_only(truncation->next.self, only);
  if (start_ns != TC_NO_TIME) book_since(truncation, start, start_ns, tc_json_only_end_ns(only));
}

void tc_truncation_attach(tc_truncation *truncation, tc_replay_plan *plan) {
  truncation->next = plan->sink;
  truncation->lane_records = truncation->trace->lanes[plan->lane]->count;
  truncation->is_sampling = false;
  truncation->calls = truncation->sampled_bytes = 0;
  plan->position = &truncation->position;
  tc_sink own = {truncation,      measure_kernel_event, measure_begin, measure_end,
                 measure_instant, measure_sample,       measure_arrow, measure_json_only};
  plan->sink = tc_sink_before(own, &truncation->next);
  plan->wants.only_verbatim = false;
}

// Whether all that lies before the bucket has been measured. The bucket itself is over the limit in any case.
static bool is_exact(const tc_truncation *truncation, uint64_t bucket) {
  return bucket < TC_TRUNCATION_BUCKETS && first_key_of(truncation, bucket) <= truncation->lowest_skipped_key;
}

bool tc_truncation_decide(tc_truncation *truncation, tc_selection *selection) {
  uint64_t bytes = truncation->fixed_bytes + truncation->bytes_below;
  if (bytes > truncation->max_bytes) {
    bool names_fit = truncation->fixed_bytes <= truncation->max_bytes;
    tc_fail(truncation->trace->ctx, TC_NOTHING_SELECTED,
            "no event fits in %" PRIu64 " bytes: the names and metadata, %s, take %" PRIu64, truncation->max_bytes,
            names_fit ? "with the slices that never end and each counter's last value" : "which are always kept",
            names_fit ? bytes : truncation->fixed_bytes);
    return true;
  }
  uint64_t bucket = first_bucket_over(truncation, &bytes);
  if (truncation->may_guess && truncation->lowest_skipped_key != INT64_MAX && !is_exact(truncation, bucket)) {
    truncation->may_guess = false;
    start_measuring(truncation, truncation->lowest_key, truncation->highest_key);
    return false;
  }
  bool has_more = truncation->bytes_above || truncation->lowest_skipped_key != INT64_MAX;
  if (bucket == TC_TRUNCATION_BUCKETS && !has_more) return true;
  int64_t first_left_out =
      bucket < TC_TRUNCATION_BUCKETS ? first_key_of(truncation, bucket) : truncation->highest_key + 1;
  if (bucket < TC_TRUNCATION_BUCKETS && truncation->bucket_width > 1 &&
      truncation->max_bytes - bytes > truncation->max_bytes / WASTE_DIVISOR) {
    uint64_t span = TC_MIN(truncation->bucket_width - 1, (uint64_t)truncation->highest_key - (uint64_t)first_left_out);
    start_measuring(truncation, first_left_out, tc_wrapping_add(first_left_out, (int64_t)span));
    truncation->may_guess = false;
    truncation->reach = truncation->highest_key;
    return false;
  }
  truncation->has_cut = true;
  int64_t last_kept = tc_wrapping_sub(first_left_out, first_left_out != INT64_MIN);
  if (truncation->keeps_end) {
    selection->from_ns = TC_MAX(selection->from_ns, ~last_kept);
  } else {
    selection->to_ns = TC_MIN(selection->to_ns, last_kept);
  }
  return true;
}
