#include "timeline/cut/truncation.h"

#include <inttypes.h>

// A cut may leave this share of the limit unused.
enum { WASTE_DIVISOR = 50 };

static void start_measuring(tc_truncation *truncation, int64_t lowest_key, int64_t highest_key) {
  truncation->lowest_key = lowest_key;
  truncation->highest_key = highest_key;
  truncation->bucket_width = ((uint64_t)highest_key - (uint64_t)lowest_key) / TC_TRUNCATION_BUCKETS + 1;
  truncation->fixed_bytes = truncation->bytes_below = truncation->bytes_above = 0;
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
  int64_t first_ns = TC_MIN(trace->first_ns, trace->last_ns);
  start_measuring(truncation, keeps_end ? ~trace->last_ns : first_ns, keeps_end ? ~first_ns : trace->last_ns);
  return truncation;
}

// `bytes` may wrap around, to take a booking back.
static void book(tc_truncation *truncation, int64_t start_ns, int64_t end_ns, uint64_t bytes) {
  int64_t key = truncation->keeps_end ? ~end_ns : start_ns;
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

static void measure_kernel_event(void *self, const tc_kernel_event *event) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.kernel_event(truncation->next.self, event);
  book(truncation, event->ts_ns, event->ts_ns, take_since(truncation, start));
}

static void measure_begin(void *self, tc_slice *slice) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.begin(truncation->next.self, slice);
  slice->written_bytes = (uint32_t)take_since(truncation, start);
}

static void measure_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.end(truncation->next.self, slice, end);
  book(truncation, slice->start.ts_ns, end->is_missing ? INT64_MAX : TC_MAX(slice->start.ts_ns, end->at.ts_ns),
       (uint64_t)slice->written_bytes + take_since(truncation, start));
}

static void measure_instant(void *self, tc_slice *slice) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.instant(truncation->next.self, slice);
  book(truncation, slice->start.ts_ns, slice->start.ts_ns, take_since(truncation, start));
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
  size_t start = truncation->out->size;
  truncation->next.arrow(truncation->next.self, arrow);
  // It is kept only if both of its ends are.
  book(truncation, arrow->to.ts_ns, arrow->from.ts_ns, take_since(truncation, start));
}

static void measure_json_only(void *self, const tc_json_only_event *only) {
  tc_truncation *truncation = self;
  size_t start = truncation->out->size;
  truncation->next.json_only(truncation->next.self, only);
  if (only->event.start.ts_ns == TC_NO_TIME) return;
  book(truncation, only->event.start.ts_ns, tc_json_only_end_ns(only), take_since(truncation, start));
}

void tc_truncation_attach(tc_truncation *truncation, tc_replay_plan *plan) {
  truncation->next = plan->sink;
  tc_sink own = {truncation,      measure_kernel_event, measure_begin, measure_end,
                 measure_instant, measure_sample,       measure_arrow, measure_json_only};
  plan->sink = tc_sink_before(own, &truncation->next);
  plan->wants.only_verbatim = false;
}

bool tc_truncation_decide(tc_truncation *truncation, tc_selection *selection) {
  uint64_t bytes = truncation->fixed_bytes + truncation->bytes_below;
  if (bytes > truncation->max_bytes) {
    tc_fail(truncation->trace->ctx, TC_NOTHING_SELECTED,
            "no event fits in %" PRIu64 " bytes: the names and metadata, which are always kept, take %" PRIu64,
            truncation->max_bytes, bytes);
    return true;
  }
  uint64_t bucket = 0;
  while (bucket < TC_TRUNCATION_BUCKETS && bytes + truncation->buckets[bucket] <= truncation->max_bytes)
    bytes += truncation->buckets[bucket++];
  if (bucket == TC_TRUNCATION_BUCKETS && !truncation->bytes_above) return true;
  int64_t first_left_out = bucket < TC_TRUNCATION_BUCKETS
                               ? tc_wrapping_add(truncation->lowest_key, (int64_t)(bucket * truncation->bucket_width))
                               : truncation->highest_key + 1;
  if (bucket < TC_TRUNCATION_BUCKETS && truncation->bucket_width > 1 &&
      truncation->max_bytes - bytes > truncation->max_bytes / WASTE_DIVISOR) {
    uint64_t span = TC_MIN(truncation->bucket_width - 1, (uint64_t)truncation->highest_key - (uint64_t)first_left_out);
    start_measuring(truncation, first_left_out, tc_wrapping_add(first_left_out, (int64_t)span));
    return false;
  }
  int64_t last_kept = tc_wrapping_sub(first_left_out, first_left_out != INT64_MIN);
  if (truncation->keeps_end) {
    selection->from_ns = TC_MAX(selection->from_ns, ~last_kept);
  } else {
    selection->to_ns = TC_MIN(selection->to_ns, last_kept);
  }
  return true;
}
