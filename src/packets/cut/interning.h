// Gives each written packet the interned entries that it uses, and no others.
// A generation is what a sequence interns between two clears. Its entries travel through the store like any item, just
// ahead of their first use, and are freed after their last. So only the generations of one time are in memory.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

typedef struct {
  // The span of the items that refer to it. INT64_MAX and INT64_MIN if there are none.
  int64_t first_ns, last_ns;
  uint32_t sequence_id;
  // How many held items refer to it, plus 1 until its end has passed.
  uint32_t holds;
  // NULL while its entries are not in memory.
  struct tc_generation_tables *tables;
} tc_generation;

typedef TC_VEC(uint64_t) tc_uuid_list;

// Set `ctx` and zero the rest. Generations are numbered from 1.
typedef struct {
  tc_ctx *ctx;
  TC_VEC(tc_generation) all;
} tc_generations;

// 0 when out of memory.
uint32_t tc_generations_add(tc_generations *generations, uint32_t sequence_id);
static inline tc_generation *tc_generations_get(const tc_generations *generations, uint32_t number) {
  return &generations->all.items[number - 1];
}
void tc_generations_load(tc_generations *generations, uint32_t number, tc_str interned_data);
static inline void tc_generations_hold(tc_generations *generations, uint32_t number) {
  tc_generations_get(generations, number)->holds++;
}
void tc_generations_release(tc_generations *generations, uint32_t number);

// What one packet refers to.
typedef struct {
  // 0 for none.
  uint32_t generation;
  // Changes whenever the output's sequence is cleared. An entry is written once in each epoch.
  uint32_t epoch;
  // These two get the entries, as fields of InternedData, and the uuids of tracks.
  tc_buf *interned_data;
  tc_uuid_list *tracks;
} tc_references;

// `packet` is fields of a TracePacket.
void tc_generations_gather(tc_generations *generations, const tc_references *references, tc_str packet);
