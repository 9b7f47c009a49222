#include "engine/sql/spans.h"

#include <stdlib.h>

static int compare(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int by_time(const void *left, const void *right) {
  const tc_span *a = left, *b = right;
  if (a->ts != b->ts) return compare(a->ts, b->ts);
  if (a->dur != b->dur) return compare(a->dur, b->dur);
  int order = compare(a->rows[TC_LEFT], b->rows[TC_LEFT]);
  return order ? order : compare(a->rows[TC_RIGHT], b->rows[TC_RIGHT]);
}

static int by_partition(const void *left, const void *right) {
  int order = compare(((const tc_span *)left)->partition, ((const tc_span *)right)->partition);
  return order ? order : by_time(left, right);
}

static int by_row(const tc_span *a, const tc_span *b, int side) {
  if (a->partition != b->partition) return compare(a->partition, b->partition);
  return compare(a->rows[side], b->rows[side]);
}

static int by_left_row(const void *a, const void *b) {
  return by_row(a, b, TC_LEFT) ? by_row(a, b, TC_LEFT) : by_time(a, b);
}
static int by_right_row(const void *a, const void *b) {
  return by_row(a, b, TC_RIGHT) ? by_row(a, b, TC_RIGHT) : by_time(a, b);
}

static void sort(tc_span *items, uint32_t count, int (*order)(const void *, const void *)) {
  if (count) qsort(items, count, sizeof *items, order);
}

static int64_t end_of(const tc_span *span) {
  int64_t end;
  return __builtin_add_overflow(span->ts, TC_MAX(span->dur, 0), &end) ? INT64_MAX : end;
}

// Without `by_partitions` the spans are in order of time alone.
static uint32_t search(const tc_spans *spans, bool by_partitions, int64_t partition, int64_t ts, bool skips_equal) {
  uint32_t start = 0, end = spans->count;
  while (start < end) {
    uint32_t middle = start + (end - start) / 2;
    const tc_span *span = &spans->items[middle];
    int order =
        by_partitions && span->partition != partition ? compare(span->partition, partition) : compare(span->ts, ts);
    if (order < 0 || (order == 0 && skips_equal)) {
      start = middle + 1;
    } else {
      end = middle;
    }
  }
  return start;
}

uint32_t tc_spans_search(const tc_spans *spans, int64_t partition, int64_t ts) {
  return search(spans, true, partition, ts, false);
}

// Of two spans that meet, one starts inside the other. This adds the pairs in which the span of `outer_side` is the one
// that starts first. A tie counts for the left.
static void add_pairs(tc_ctx *ctx, const tc_join_side sides[TC_SIDES], int outer_side, tc_spans *result) {
  const tc_spans *outers = &sides[outer_side].spans, *inners = &sides[!outer_side].spans;
  bool by_partitions = sides[TC_LEFT].is_partitioned && sides[TC_RIGHT].is_partitioned;
  for (uint32_t index = 0; index < outers->count; index++) {
    const tc_span *outer = &outers->items[index];
    uint32_t place = search(inners, by_partitions, outer->partition, outer->ts, outer_side == TC_RIGHT);
    for (; place < inners->count; place++) {
      tc_span pair = inners->items[place];
      if (by_partitions && pair.partition != outer->partition) break;
      if (pair.ts != outer->ts && pair.ts >= end_of(outer)) break;
      int64_t time_left = outer->dur > 0 ? end_of(outer) - pair.ts : outer->dur;
      pair.dur = TC_MIN(pair.dur, time_left);
      pair.rows[outer_side] = outer->rows[outer_side];
      if (sides[outer_side].is_partitioned) pair.partition = outer->partition;
      if (!TC_VEC_PUSH(ctx, result, pair)) return;
    }
  }
}

static void add_part(tc_ctx *ctx, tc_span span, int64_t start, int64_t end, tc_spans *result) {
  if (start >= end) return;
  span.ts = start;
  span.dur = end - start;
  TC_VEC_PUSH(ctx, result, span);
}

// Adds the parts of a side's spans that none of the result's first `pair_count` spans covers.
static void add_gaps(tc_ctx *ctx, tc_spans *spans, int side, uint32_t pair_count, tc_spans *result) {
  sort(spans->items, spans->count, side == TC_LEFT ? by_left_row : by_right_row);
  sort(result->items, pair_count, side == TC_LEFT ? by_left_row : by_right_row);
  uint32_t next_pair = 0;
  for (uint32_t index = 0; index < spans->count && !tc_failed(ctx); index++) {
    tc_span span = spans->items[index];
    uint32_t first_pair = next_pair;
    int64_t covered_until = span.ts;
    for (; next_pair < pair_count && by_row(&result->items[next_pair], &span, side) == 0; next_pair++) {
      tc_span pair = result->items[next_pair];
      add_part(ctx, span, covered_until, pair.ts, result);
      covered_until = TC_MAX(covered_until, end_of(&pair));
    }
    if (next_pair == first_pair) {
      TC_VEC_PUSH(ctx, result, span);
    } else {
      add_part(ctx, span, covered_until, end_of(&span), result);
    }
  }
}

// A kept side without partitions has gaps in each partition of the other, so it gets a copy of its spans for each.
static void copy_into_partitions(tc_ctx *ctx, tc_join_side *side, tc_spans *partitioned) {
  sort(partitioned->items, partitioned->count, by_partition);
  tc_spans copies = {0};
  for (uint32_t index = 0; index < partitioned->count && !tc_failed(ctx); index++) {
    int64_t partition = partitioned->items[index].partition;
    if (index && partition == partitioned->items[index - 1].partition) continue;
    for (uint32_t place = 0; place < side->spans.count; place++) {
      side->spans.items[place].partition = partition;
      TC_VEC_PUSH(ctx, &copies, side->spans.items[place]);
    }
  }
  TC_VEC_FREE(ctx, &side->spans);
  side->spans = copies;
  side->is_partitioned = true;
}

void tc_spans_join(tc_ctx *ctx, tc_join_side sides[TC_SIDES], tc_spans *result) {
  for (int side = 0; side < TC_SIDES; side++) {
    bool needs_copies = sides[side].is_kept && !sides[side].is_partitioned && sides[!side].is_partitioned;
    if (needs_copies) copy_into_partitions(ctx, &sides[side], &sides[!side].spans);
  }
  bool by_partitions = sides[TC_LEFT].is_partitioned && sides[TC_RIGHT].is_partitioned;
  for (int side = 0; side < TC_SIDES; side++) {
    sort(sides[side].spans.items, sides[side].spans.count, by_partitions ? by_partition : by_time);
  }
  add_pairs(ctx, sides, TC_LEFT, result);
  add_pairs(ctx, sides, TC_RIGHT, result);
  uint32_t pair_count = result->count;
  for (int side = 0; side < TC_SIDES; side++) {
    if (sides[side].is_kept) add_gaps(ctx, &sides[side].spans, side, pair_count, result);
  }
  sort(result->items, result->count, by_partition);
}
