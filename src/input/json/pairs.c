#include "input/json/pairs.h"

enum { MAX_OPEN_PAIRS = 1 << 18 };

static tc_json_open_pair *open_at(tc_json_pairs *pairs, uint32_t number) {
  return number ? &pairs->open.items[number - 1] : NULL;
}

void tc_json_pairs_begin(tc_json_pairs *pairs, tc_ctx *ctx, tc_json_record *begin, int64_t ts_ns) {
  begin->pair = ++pairs->begin_count;
  if (!pairs->first_spare) {
    // So many have leaked that it is better to forget them than to pair no more.
    if (pairs->open.count == MAX_OPEN_PAIRS) tc_json_pairs_free(pairs, ctx);
    if (!TC_VEC_PUSH(ctx, &pairs->open, (tc_json_open_pair){0})) return;
    pairs->first_spare = pairs->open.count;
  }
  uint32_t *top = tc_map_entry(ctx, &pairs->top_by_stack, begin->stack, 0);
  if (!top) return;
  uint32_t number = pairs->first_spare;
  pairs->first_spare = open_at(pairs, number)->below;
  *open_at(pairs, number) = (tc_json_open_pair){ts_ns, .pair = begin->pair, .below = *top};
  *top = number;
}

// A slice that the file has inside another must not come out as the longer of the two.
static void note_child(tc_json_open_pair *parent, int64_t start_ns, int64_t duration_ns) {
  if (parent && parent->start_ns == start_ns) parent->child_ns = TC_MAX(parent->child_ns, duration_ns);
}

void tc_json_pairs_complete(tc_json_pairs *pairs, const tc_json_record *slice, int64_t ts_ns) {
  note_child(open_at(pairs, tc_map_get(&pairs->top_by_stack, slice->stack, 0)), ts_ns, slice->duration_ns);
}

bool tc_json_pairs_end(tc_json_pairs *pairs, tc_ctx *ctx, tc_json_record *end, int64_t ts_ns, tc_json_record *note,
                       int64_t *start_ns) {
  uint32_t number = tc_map_get(&pairs->top_by_stack, end->stack, 0);
  tc_json_open_pair *open = open_at(pairs, number);
  if (!open || ts_ns < open->start_ns) return false;
  *start_ns = open->start_ns;
  end->pair = open->pair;
  end->duration_ns = (int64_t)TC_MIN((uint64_t)ts_ns - (uint64_t)open->start_ns, (uint64_t)INT64_MAX);
  *note = (tc_json_record){end->duration_ns ? TC_MAX(end->duration_ns, open->child_ns) : 0, .pair = open->pair};
  note_child(open_at(pairs, open->below), open->start_ns, note->duration_ns);
  if (open->below) {
    tc_map_set(ctx, &pairs->top_by_stack, end->stack, 0, open->below);
  } else {
    tc_map_remove(&pairs->top_by_stack, end->stack, 0);
  }
  open->below = pairs->first_spare;
  pairs->first_spare = number;
  return true;
}

void tc_json_pairs_free(tc_json_pairs *pairs, tc_ctx *ctx) {
  tc_map_free(ctx, &pairs->top_by_stack);
  TC_VEC_FREE(ctx, &pairs->open);
  pairs->first_spare = 0;
}
