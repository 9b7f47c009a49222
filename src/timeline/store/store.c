// Adding records to a store.
#include "timeline/store/spool.h"

enum { MIN_BLOCK_BYTES = 1 << 10, MAX_BLOCK_BYTES = 1 << 20 };

// What a run costs beyond its records. Input in reverse order has one for each record.
// It is not the sizeof, so that every build spills at the same points.
enum { RUN_BYTES = 48 };
_Static_assert(sizeof(tc_run) + 2 * sizeof(tc_sort_item) <= RUN_BYTES, "a run is charged less than it takes");

tc_store *tc_store_create(tc_spool *spool) {
  tc_store *store = spool ? TC_NEW(spool->ctx, tc_store) : NULL;
  if (!store || !TC_VEC_PUSH(spool->ctx, &spool->stores, store)) return NULL;
  *store = (tc_store){.ctx = spool->ctx, .spool = spool};
  return store;
}

static void charge(tc_store *store, size_t bytes) {
  store->block_bytes += bytes;
  store->spool->open_bytes += bytes;
}

static void end_run(tc_store *store) {
  if (store->is_in_run) TC_VEC_LAST(&store->runs).end = store->at;
  store->is_in_run = false;
}

void tc_store_start_run(tc_store *store) {
  end_run(store);
  store->is_in_run = TC_VEC_PUSH(store->ctx, &store->runs, (tc_run){store->at, store->at});
  charge(store, RUN_BYTES);
}

bool tc_store_add_block(tc_store *store, size_t max_bytes) {
  if (max_bytes > TC_MAX_RECORD_BYTES) {
    return tc_fail(store->ctx, TC_OVER_LIMIT, "one event is bigger than the limit of %d MiB",
                   (TC_MAX_RECORD_BYTES + 1) >> 20);
  }
  // Blocks grow with the store, so that a small trace or a small budget wastes little.
  uint64_t usual = TC_MIN(store->block_bytes, store->spool->budget_bytes / 16);
  size_t size = TC_MAX((size_t)TC_MIN(usual + MIN_BLOCK_BYTES, MAX_BLOCK_BYTES), max_bytes + TC_RECORD_HEADER_BYTES);
  uint8_t *block = tc_resize(store->ctx, NULL, size, 1);
  if (!block || !TC_VEC_PUSH(store->ctx, &store->blocks, (tc_block){block, size, store->runs.count})) return false;
  end_run(store);
  store->at = block;
  store->limit = block + size;
  charge(store, size);
  return true;
}

void tc_store_add(tc_store *store, int64_t ts_ns, uint32_t kind, tc_str bytes) {
  uint8_t *at = tc_store_reserve(store, bytes.size);
  if (at) tc_store_commit(store, ts_ns, kind, tc_copy(at, bytes.data, bytes.size));
}

void tc_store_release(tc_store *store, uint32_t block_count) {
  uint32_t run_count = tc_store_runs_in(store, block_count);
  size_t bytes = (size_t)run_count * RUN_BYTES;
  for (uint32_t index = 0; index < store->blocks.count; index++) {
    tc_block block = store->blocks.items[index];
    if (index < block_count) {
      tc_free(store->ctx, block.data);
      bytes += block.size;
    } else {
      block.first_run -= run_count;
      store->blocks.items[index - block_count] = block;
    }
  }
  store->blocks.count -= block_count;
  store->runs.count -= run_count;
  if (store->blocks.count) {
    memmove(store->runs.items, store->runs.items + run_count, store->runs.count * sizeof(tc_run));
  } else {
    TC_VEC_FREE(store->ctx, &store->blocks);
    TC_VEC_FREE(store->ctx, &store->runs);
    store->at = store->limit = NULL;
    store->is_in_run = false;
    bytes = store->block_bytes;
  }
  tc_store_end_merge(store);
  *(store->is_sealed ? &store->spool->sealed_bytes : &store->spool->open_bytes) -= bytes;
  store->block_bytes -= bytes;
}

void tc_store_clear(tc_store *store) {
  tc_store_release(store, store->blocks.count);
  TC_VEC_FREE(store->ctx, &store->spilled);
  tc_free(store->ctx, store->order);
  *store = (tc_store){.ctx = store->ctx, .spool = store->spool};
}

void tc_store_rewind(tc_store *store) {
  if (!store->is_sealed) {
    store->spool->open_bytes -= store->block_bytes;
    store->spool->sealed_bytes += store->block_bytes;
    store->is_sealed = true;
  }
  store->order_given = 0;
  if (store->order_count < store->count) store->order_count = 0;
  tc_store_start_merge(store, store->order_count ? 0 : store->blocks.count, true);
}

void tc_store_end_replay(tc_store *store) { tc_store_end_merge(store); }

void tc_store_free_as_read(tc_store *store) { store->merge.frees_blocks = true; }

void tc_store_keep_order(tc_store *store) {
  if (store->spilled.count || store->order) return;
  store->order = tc_resize(store->ctx, NULL, (size_t)store->count, sizeof(const uint8_t *));
}
