#include "timeline/slices.h"

#include "base/limits.h"

static const tc_anomaly END_WITHOUT_BEGIN = {"end_without_begin",
                                             "ends of slices whose begin is not in the trace, dropped", TC_NOTE};
static const tc_anomaly TOO_DEEP = {"slice_too_deep", "slices nested deeper than the limit of 512, dropped"};

tc_stack *tc_slices_stack(tc_slices *slices, uint64_t key, uint64_t subkey) {
  subkey ^= slices->trace->origin_salt;
  uint32_t *recent = &slices->recent[subkey % TC_COUNT_OF(slices->recent)], number = *recent;
  if (number && key < TC_STACK_HASHED) {
    tc_stack *guess = &slices->stacks.items[number - 1];
    if (guess->key == key && guess->subkey == subkey) return guess;
  }
  number = tc_map_get(&slices->by_key, key, subkey);
  if (key < TC_STACK_HASHED) *recent = number;
  if (number) return &slices->stacks.items[number - 1];
  tc_ctx *ctx = slices->trace->ctx;
  if (!slices->spare_stacks.count && !TC_VEC_PUSH(ctx, &slices->stacks, (tc_stack){0})) return NULL;
  number = slices->spare_stacks.count ? slices->spare_stacks.items[--slices->spare_stacks.count] : slices->stacks.count;
  if (!tc_map_set(ctx, &slices->by_key, key, subkey, number)) return NULL;
  tc_stack *stack = &slices->stacks.items[number - 1];
  *stack = (tc_stack){key, subkey, key >= TC_STACK_HASHED,
                      .slots = {stack->slots.items, stack->slots.count, stack->slots.capacity}};
  return stack;
}

bool tc_slices_has_stack(const tc_slices *slices, uint64_t key, uint64_t subkey) {
  return tc_map_get(&slices->by_key, key, subkey ^ slices->trace->origin_salt);
}

static void forget_if_empty(tc_slices *slices, tc_stack *stack) {
  if (!stack->is_transient || stack->depth) return;
  stack->is_transient = false;
  tc_map_remove(&slices->by_key, stack->key, stack->subkey);
  TC_VEC_PUSH(slices->trace->ctx, &slices->spare_stacks, (uint32_t)(stack - slices->stacks.items) + 1);
}

TC_INLINE tc_open_slice *top_of(const tc_stack *stack) { return &stack->slots.items[stack->depth - 1]; }

TC_INLINE void pop(tc_slices *slices, tc_stack *stack) {
  stack->depth--;
  slices->open_count--;
}

TC_INLINE void drop_expired(tc_slices *slices, tc_stack *stack, int64_t ts_ns) {
  while (stack->depth && top_of(stack)->is_complete &&
         (top_of(stack)->end_ns <= ts_ns || stack->depth == TC_MAX_SLICE_DEPTH)) {
    pop(slices, stack);
  }
}

TC_INLINE void nest(const tc_stack *stack, tc_slice *slice) {
  slice->depth = stack->depth;
  slice->parent_handle = stack->depth ? top_of(stack)->slice.handle : 0;
}

// Puts a copy of the slice on top of the stack. NULL when the job has failed.
static tc_open_slice *push(tc_slices *slices, tc_stack *stack, const tc_slice *slice, bool is_complete) {
  tc_ctx *ctx = slices->trace->ctx;
  if (slices->open_count == TC_MAX_OPEN_SLICES) {
    tc_fail(ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d slices open at once", TC_MAX_OPEN_SLICES);
    return NULL;
  }
  if (stack->depth == stack->slots.count) {
    // Most stacks are those of async ids, which never hold a second slice.
    if (!stack->slots.capacity) stack->slots.items = TC_NEW(ctx, tc_open_slice);
    if (!stack->slots.capacity && stack->slots.items) stack->slots.capacity = 1;
    if (!TC_VEC_PUSH(ctx, &stack->slots, (tc_open_slice){0})) return NULL;
  }
  tc_open_slice *open = &stack->slots.items[stack->depth];
  // An assignment would become memory.copy, which leaves the compiled code.
  tc_copy((uint8_t *)&open->slice, (const uint8_t *)slice, sizeof *slice);
  open->is_complete = is_complete;
  tc_slice *copy = &open->slice;
  if (is_complete) copy->args = copy->verbatim = (tc_str){0};
  size_t size = (copy->name.id ? 0 : copy->name.str.size) + (copy->category.id ? 0 : copy->category.str.size) +
                copy->cookie.scope.size + copy->args.size + copy->verbatim.size;
  if (size > open->capacity) {
    uint8_t *bytes = tc_resize(ctx, open->bytes, size + size / 4, 1);
    if (!bytes) return NULL;
    open->bytes = bytes;
    open->capacity = size + size / 4;
  }
  uint8_t *at = tc_move_view(tc_move_view(open->bytes, &copy->args), &copy->cookie.scope);
  at = tc_move_view(at, &copy->verbatim);
  if (!copy->name.id) at = tc_move_view(at, &copy->name.str);
  if (!copy->category.id) tc_move_view(at, &copy->category.str);
  nest(stack, copy);
  stack->depth++;
  slices->open_count++;
  return open;
}

const tc_slice *tc_slices_begin(tc_slices *slices, tc_stack *stack, const tc_slice *slice) {
  drop_expired(slices, stack, slice->start.ts_ns);
  if (stack->depth == TC_MAX_SLICE_DEPTH) {
    stack->excess++;
    tc_count(slices->trace->ctx, &TOO_DEEP);
    return NULL;
  }
  tc_open_slice *open = push(slices, stack, slice, false);
  if (open && slices->sink.begin) slices->sink.begin(slices->sink.self, &open->slice);
  return open ? &open->slice : NULL;
}

TC_INLINE bool fits(const tc_open_slice *open, tc_str name, tc_str category) {
  return !open->is_complete && (!category.size || tc_str_equals(category, open->slice.category.str)) &&
         (!name.size || !open->slice.name.str.size || tc_str_equals(name, open->slice.name.str));
}

TC_INLINE void give_end(tc_slices *slices, const tc_slice *slice, const tc_slice_end *end) {
  slices->trace->last_slice_end_ns = TC_MAX(slices->trace->last_slice_end_ns, end->at.ts_ns);
  if (slices->sink.end) slices->sink.end(slices->sink.self, slice, end);
}

const tc_slice *tc_slices_end(tc_slices *slices, tc_stack *stack, tc_str name, tc_str category,
                              const tc_slice_end *end) {
  if (stack->excess) {
    stack->excess--;
    return NULL;
  }
  uint32_t depth = stack->depth;
  while (depth && !fits(&stack->slots.items[depth - 1], name, category)) depth--;
  if (!depth) {
    tc_count(slices->trace->ctx, &END_WITHOUT_BEGIN);
    forget_if_empty(slices, stack);
    return NULL;
  }
  for (; stack->depth > depth; pop(slices, stack)) {
    if (!top_of(stack)->is_complete)
      give_end(slices, &top_of(stack)->slice, &(tc_slice_end){.at.ts_ns = end->at.ts_ns});
  }
  const tc_slice *ended = &top_of(stack)->slice;
  give_end(slices, ended, end);
  pop(slices, stack);
  forget_if_empty(slices, stack);
  return ended;
}

const tc_slice *tc_slices_end_at(tc_slices *slices, tc_stack *stack, int64_t ts_ns) {
  return tc_slices_end(slices, stack, TC_STR(""), TC_STR(""), &(tc_slice_end){.at.ts_ns = ts_ns});
}

const tc_slice *tc_slices_complete(tc_slices *slices, tc_stack *stack, tc_slice *slice, const tc_slice_end *end) {
  drop_expired(slices, stack, slice->start.ts_ns);
  nest(stack, slice);
  slice->is_complete = true;
  if (slices->sink.begin) slices->sink.begin(slices->sink.self, slice);
  give_end(slices, slice, end);
  tc_open_slice *open = stack->depth < TC_MAX_SLICE_DEPTH ? push(slices, stack, slice, true) : NULL;
  if (open) open->end_ns = end->at.ts_ns;
  return slice;
}

const tc_slice *tc_slices_instant(tc_slices *slices, tc_stack *stack, tc_slice *slice) {
  if (stack) {
    drop_expired(slices, stack, slice->start.ts_ns);
    nest(stack, slice);
    forget_if_empty(slices, stack);
  }
  slices->trace->last_slice_end_ns = TC_MAX(slices->trace->last_slice_end_ns, slice->start.ts_ns);
  if (slices->sink.instant) slices->sink.instant(slices->sink.self, slice);
  return slice;
}

const tc_slice *tc_slices_innermost(tc_slices *slices, tc_stack *stack, int64_t ts_ns) {
  // A slice that ends at this very time still encloses it.
  drop_expired(slices, stack, tc_wrapping_sub(ts_ns, 1));
  return stack->depth ? &top_of(stack)->slice : NULL;
}

void tc_slices_each_open(tc_slices *slices, void (*visit)(void *self, tc_slice *slice), void *self) {
  for (uint32_t index = 0; index < slices->stacks.count; index++) {
    const tc_stack *stack = &slices->stacks.items[index];
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
      if (!stack->slots.items[depth].is_complete) visit(self, &stack->slots.items[depth].slice);
    }
  }
}

bool tc_slices_finish_one(tc_slices *slices) {
  if (slices->finished == slices->stacks.count || !slices->sink.end) return false;
  const tc_stack *stack = &slices->stacks.items[slices->finished++];
  for (uint32_t depth = 0; depth < stack->depth; depth++) {
    const tc_open_slice *open = &stack->slots.items[depth];
    if (!open->is_complete) slices->sink.end(slices->sink.self, &open->slice, &(tc_slice_end){.is_missing = true});
  }
  return true;
}

void tc_slices_free(tc_slices *slices) {
  tc_ctx *ctx = slices->trace->ctx;
  for (uint32_t index = 0; index < slices->stacks.count; index++) {
    tc_stack *stack = &slices->stacks.items[index];
    for (uint32_t slot = 0; slot < stack->slots.count; slot++) tc_free(ctx, stack->slots.items[slot].bytes);
    TC_VEC_FREE(ctx, &stack->slots);
  }
  TC_VEC_FREE(ctx, &slices->stacks);
  TC_VEC_FREE(ctx, &slices->spare_stacks);
  tc_map_free(ctx, &slices->by_key);
}
