// Holds records, and replays them in time order as often as asked. Equal times keep the order of arrival.
// The stores of a job share one spool, which keeps their memory within a budget: past it, it writes each store's
// records to the host's scratch file as one sorted run. Spilling never changes the order.
// Call order: add records, calling tc_spool_relieve between steps; seal; then rewind and read.
#pragma once

#include "base/buffer.h"
#include "base/sort.h"
#include "base/vector.h"
#include "job/step.h"

enum {
  TC_DEFAULT_MEMORY_BYTES = 192 << 20,
  TC_RECORD_KIND_BITS = 5,
  TC_MAX_RECORD_BYTES = (1 << (32 - TC_RECORD_KIND_BITS)) - 1,
  // The time, then the size and kind in one word.
  TC_RECORD_HEADER_BYTES = 12,
};

typedef struct {
  int64_t ts_ns;
  uint32_t kind;
  tc_str bytes;
} tc_record;

typedef struct tc_spool tc_spool;

// Records in rising time, as they arrived. Input is mostly such runs already, so sorting is merging them.
typedef struct {
  const uint8_t *at;
  const uint8_t *end;
} tc_run;

typedef struct {
  uint8_t *data;
  size_t size;
  // No run spans two blocks.
  uint32_t first_run;
  // Counted only while the store frees what has been read.
  uint32_t read_runs;
} tc_block;

// A run in the scratch file.
typedef struct {
  int64_t first_ns;
  uint64_t start, end;
  // During a replay: how far it has been read, and into what. The whole records there end at `whole_bytes`, and the
  // last of them has this time.
  uint64_t offset;
  tc_buf window;
  size_t whole_bytes;
  int64_t last_whole_ns;
} tc_spilled_run;

// A run that the merge has reached.
typedef struct {
  // What is at hand of it, and the time of the first of that.
  tc_run rest;
  int64_t next_ns;
  // Spilled runs are older, so they have the lowest numbers.
  uint32_t number;
} tc_open_run;

// See merge.c.
typedef struct {
  // The runs by their first time, of which `opened` have been reached; and those that are not used up, by number.
  TC_VEC(tc_sort_item) waiting;
  uint32_t opened;
  TC_VEC(tc_open_run) open;
  // How long a stretch of time the next batch should take in.
  uint64_t span_ns;
  TC_VEC(tc_sort_item) room;
  // What is left of the current batch.
  const tc_sort_item *next, *end;
  bool frees_blocks;
} tc_merge;

typedef struct {
  tc_ctx *ctx;
  tc_spool *spool;
  uint64_t count;
  bool is_sealed;
  // Room in the newest block, and how many records came before that block.
  uint8_t *at, *limit;
  uint64_t count_before_block;
  int64_t last_ns;
  bool is_in_run;
  size_t block_bytes;
  TC_VEC(tc_block) blocks;
  TC_VEC(tc_run) runs;
  TC_VEC(tc_spilled_run) spilled;
  size_t window_bytes;
  tc_merge merge;
  // Where each record lies, in time order, if that is being kept; how many are noted; and how many have been given
  // again.
  const uint8_t **order;
  size_t order_count, order_given;
} tc_store;

tc_spool *tc_spool_create(tc_ctx *ctx, uint64_t budget_bytes);
// Whether the step should end, so that the spool can work.
bool tc_spool_is_full(const tc_spool *spool);
// Does a little spilling, if any is due. Then it returns true, and the mode must return `step` and add nothing.
TC_MUST_CHECK bool tc_spool_relieve(tc_spool *spool, tc_step *step);
uint64_t tc_spool_spilled_bytes(const tc_spool *spool);

tc_store *tc_store_create(tc_spool *spool);
// Frees its memory, and leaves it empty and open for records.
void tc_store_clear(tc_store *store);

TC_MUST_CHECK bool tc_store_add_block(tc_store *store, size_t max_bytes);
void tc_store_start_run(tc_store *store);

// Returns room for a record's bytes, or NULL. Write there, then commit with the end of what was written. Earlier
// records may move.
TC_MUST_CHECK TC_INLINE uint8_t *tc_store_reserve(tc_store *store, size_t max_bytes) {
  size_t room = (size_t)(store->limit - store->at);
  if (TC_UNLIKELY(room < TC_RECORD_HEADER_BYTES || max_bytes > room - TC_RECORD_HEADER_BYTES)) {
    if (!tc_store_add_block(store, max_bytes)) return NULL;
  }
  return store->at + TC_RECORD_HEADER_BYTES;
}

TC_INLINE void tc_store_commit(tc_store *store, int64_t ts_ns, uint32_t kind, uint8_t *end) {
  if (TC_UNLIKELY(ts_ns < store->last_ns || !store->is_in_run)) tc_store_start_run(store);
  uint32_t word = (uint32_t)(end - store->at - TC_RECORD_HEADER_BYTES) << TC_RECORD_KIND_BITS | kind;
  memcpy(store->at, &ts_ns, sizeof ts_ns);
  memcpy(store->at + sizeof ts_ns, &word, sizeof word);
  store->at = end;
  store->last_ns = ts_ns;
  store->count++;
}

void tc_store_add(tc_store *store, int64_t ts_ns, uint32_t kind, tc_str bytes);

// Seals the store, if that has not been done, and starts a replay. Not while the spool is relieving.
void tc_store_rewind(tc_store *store);
// Frees what only a replay needs.
void tc_store_end_replay(tc_store *store);
// Call it after a rewind of a store that will be replayed again. Unless the store has spilled, this replay notes its
// order, at a pointer for each record, and the later ones need no merge.
void tc_store_keep_order(tc_store *store);
// Call it after a rewind of a store that will only be cleared afterwards. This replay frees the records that it has
// passed, so that what is made of them can take their memory: a fresh page costs as much as reading its records.
void tc_store_free_as_read(tc_store *store);

// False if there are no more records.
bool tc_store_next_batch(tc_store *store);

TC_INLINE uint32_t tc_record_size(const uint8_t *header) {
  return tc_load_u32(header + sizeof(int64_t)) >> TC_RECORD_KIND_BITS;
}

// The record's bytes last until the next call. False at the end, and when storage has failed.
TC_MUST_CHECK TC_INLINE bool tc_store_next(tc_store *store, tc_record *record) {
  if (TC_UNLIKELY(store->merge.next == store->merge.end) && !tc_store_next_batch(store)) return false;
  const uint8_t *at = store->merge.next++->pointer;
  uint32_t kind = tc_load_u32(at + sizeof(int64_t)) & ((1U << TC_RECORD_KIND_BITS) - 1);
  *record = (tc_record){(int64_t)tc_load_u64(at), kind, {at + TC_RECORD_HEADER_BYTES, tc_record_size(at)}};
  return true;
}

// Whether another record may have the time of the one that was just read.
TC_INLINE bool tc_store_may_tie(const tc_store *store) {
  const tc_merge *merge = &store->merge;
  return merge->next == merge->end || tc_load_u64(merge->next[0].pointer) == tc_load_u64(merge->next[-1].pointer);
}
