// What the store and the spool know of each other.
#pragma once

#include "timeline/store/store.h"

struct tc_spool {
  tc_ctx *ctx;
  uint64_t budget_bytes;
  TC_VEC(tc_store *) stores;
  // Held by stores that may still be spilled, and by those that no longer can.
  uint64_t open_bytes;
  uint64_t sealed_bytes;
  bool has_storage;
  uint64_t file_bytes;
  // The store that is being written out and how much of it, the run that it is becoming, and what waits to be appended.
  tc_store *spilling;
  uint32_t spilling_blocks;
  tc_spilled_run run;
  tc_buf pending;
};

// The unit of reads and writes: each costs the host a call, and a browser about 1 ms.
enum { TC_SPILL_BLOCK_BYTES = 1 << 20 };

// Starts a merge of the records in the oldest blocks and, if asked, of the spilled ones.
void tc_store_start_merge(tc_store *store, uint32_t block_count, bool with_spilled);
void tc_store_end_merge(tc_store *store);
// Frees the oldest blocks.
void tc_store_release(tc_store *store, uint32_t block_count);

static inline uint32_t tc_store_runs_in(const tc_store *store, uint32_t block_count) {
  return block_count < store->blocks.count ? store->blocks.items[block_count].first_run : store->runs.count;
}
