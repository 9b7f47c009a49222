// Pairs begins with ends, on any number of stacks, and tells the sink. It keeps each open slice, with its args.
#pragma once

#include "timeline/trace.h"

typedef struct {
  tc_slice slice;
  // Its end was known from the start, and has been given. It stays only to enclose others until then.
  bool is_complete;
  int64_t end_ns;
  // What the slice's views point to. It is kept for the next slice in this place.
  uint8_t *bytes;
  size_t capacity;
} tc_open_slice;

typedef struct {
  uint64_t key, subkey;
  bool is_transient;
  // Begins past the depth limit, whose ends must be dropped too.
  uint32_t excess;
  uint32_t depth;
  // Those past `depth` are spare.
  TC_VEC(tc_open_slice) slots;
} tc_stack;

typedef struct {
  tc_trace *trace;
  tc_sink sink;
  tc_map by_key;
  // Numbers of stacks, by the low bits of their subkey: a guess that spares most look-ups.
  uint32_t recent[256];
  TC_VEC(tc_stack) stacks;
  TC_VEC(uint32_t) spare_stacks;
  uint32_t open_count;
  // How many stacks have had their missing ends reported.
  uint32_t finished;
} tc_slices;

// Keys say what a stack is for. Those from TC_STACK_HASHED up are hashes, as tc_stack_hash makes them.
enum { TC_STACK_THREAD, TC_STACK_TRACK, TC_STACK_MARKERS, TC_STACK_CPU, TC_STACK_HASHED };

static inline uint64_t tc_stack_hash(tc_str text, uint64_t seed) { return tc_str_hash(text, seed) | (uint64_t)1 << 63; }

// The current origin's stack of this key, which lasts until the next call. One with a hashed key is forgotten whenever
// it is empty. NULL when out of memory.
TC_MUST_CHECK tc_stack *tc_slices_stack(tc_slices *slices, uint64_t key, uint64_t subkey);
bool tc_slices_has_stack(const tc_slices *slices, uint64_t key, uint64_t subkey);

// These fill in the slice's depth and parent, and return it as the sink left it, until the next call; or NULL if
// the event was dropped, which is counted.
const tc_slice *tc_slices_begin(tc_slices *slices, tc_stack *stack, const tc_slice *slice);
// Ends the innermost slice that fits, and those inside it. An empty name or category fits any.
const tc_slice *tc_slices_end(tc_slices *slices, tc_stack *stack, tc_str name, tc_str category,
                              const tc_slice_end *end);
// Ends the innermost slice, with nothing more to say of it than the time.
const tc_slice *tc_slices_end_at(tc_slices *slices, tc_stack *stack, int64_t ts_ns);
const tc_slice *tc_slices_complete(tc_slices *slices, tc_stack *stack, tc_slice *slice, const tc_slice_end *end);
// `stack` may be NULL.
const tc_slice *tc_slices_instant(tc_slices *slices, tc_stack *stack, tc_slice *slice);

// NULL if none is open at that time.
const tc_slice *tc_slices_innermost(tc_slices *slices, tc_stack *stack, int64_t ts_ns);
void tc_slices_each_open(tc_slices *slices, void (*visit)(void *self, tc_slice *slice), void *self);

// Reports the missing ends of one more stack. False when there are no more.
bool tc_slices_finish_one(tc_slices *slices);
void tc_slices_free(tc_slices *slices);
