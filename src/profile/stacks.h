// Turns a sequence's interned callstacks into stacks, frames and mappings that outlive it. Each is kept once, under a
// number from 1, so memory follows the distinct stacks and not the trace.
#pragma once

#include "input/perfetto/sequences.h"
#include "profile/catalog.h"

#define TC_PROFILE_TABLES                                                                                              \
  (TC_TABLE(callstacks) | TC_TABLE(frames) | TC_TABLE(mappings) | TC_TABLE(function_names) | TC_TABLE(mapping_paths) | \
   TC_TABLE(build_ids) | TC_TABLE(source_paths))

// Of one interned callstack, frame or mapping. Recorders stop unwinding at about 1,000 frames, or 4 KB.
enum { TC_MAX_CALLSTACK_BYTES = 64 << 10 };

// These two are compared as bytes, and so have no padding. Names, files and build ids are strings of the catalog.
typedef struct {
  uint64_t start, end, start_offset, exact_offset, load_bias;
  uint32_t name;
  uint32_t build_id;
} tc_mapping;

typedef struct {
  uint64_t rel_pc;
  uint32_t mapping;
  uint32_t name;
  uint32_t file;
  uint32_t line;
} tc_frame;

typedef struct {
  // From root to leaf.
  const uint32_t *frames;
  uint32_t depth;
} tc_callstack;

// The frames of a sequence's present generation, by iid; 0 where none is known yet.
typedef struct {
  uint32_t generation;
  TC_VEC(uint32_t) frames;
} tc_frame_cache;

// Set `catalog` and zero the rest.
typedef struct {
  tc_catalog *catalog;
  tc_pool mappings, frames, stacks;
  TC_VEC(uint32_t) scratch;
  // By the index of the sequence.
  TC_VEC(tc_frame_cache) caches;
  // Grows with the work done, so that a caller can keep its steps short.
  uint64_t frames_visited;
} tc_stacks;

// 0 if an id on the way is unknown, or the stack is empty. `own` may be NULL: it has the tables that
// Android 10 put in the heap dump itself, under the numbers of ProfilePacket.
uint32_t tc_stacks_resolve(tc_stacks *stacks, const tc_sequence *sequence, const tc_sequence *own, uint64_t iid);
void tc_stacks_resolve_frames(tc_stacks *stacks, const tc_sequence *sequence, tc_str interned_data);
extern const tc_anomaly TC_UNRESOLVED_SAMPLE;

// For stacks that no sequence has interned: a frame of no mapping, and a stack of frames from root to leaf.
uint32_t tc_stacks_add_source_frame(tc_stacks *stacks, tc_str name, tc_str file, uint32_t line);
uint32_t tc_stacks_add(tc_stacks *stacks, const uint32_t *frames, uint32_t depth);

static inline uint32_t tc_stacks_frame_count(const tc_stacks *stacks) { return stacks->frames.strings.count; }
static inline uint32_t tc_stacks_count(const tc_stacks *stacks) { return stacks->stacks.strings.count; }

static inline const tc_mapping *tc_stacks_mapping(const tc_stacks *stacks, uint32_t mapping) {
  return (const tc_mapping *)stacks->mappings.strings.items[mapping - 1].data;
}

static inline const tc_frame *tc_stacks_frame(const tc_stacks *stacks, uint32_t frame) {
  return (const tc_frame *)stacks->frames.strings.items[frame - 1].data;
}

static inline tc_callstack tc_stacks_get(const tc_stacks *stacks, uint32_t stack) {
  tc_str bytes = stacks->stacks.strings.items[stack - 1];
  return (tc_callstack){(const uint32_t *)bytes.data, (uint32_t)(bytes.size / sizeof(uint32_t))};
}

// Appends a build id as tools print it.
void tc_put_build_id(tc_buf *out, tc_str build_id);
