// Adding records to a store.
#include "timeline/store/spool.h"

enum { MIN_BLOCK_BYTES = 1 << 10, MAX_BLOCK_BYTES = 1 << 20 };

// A block whose runs are shorter than this, on average, is sorted once it is full.
enum { SHORT_RUN_BYTES = 1 << 10, MIN_SORTED_RUNS = 64 };

// What a run costs beyond its records.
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

static void refund(tc_store *store, size_t bytes) {
  store->block_bytes -= bytes;
  *(store->is_sealed ? &store->spool->sealed_bytes : &store->spool->open_bytes) -= bytes;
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

// Gives so many records from `at` on in time order. `items` has room for twice as many.
static const tc_sort_item *sort_records(const uint8_t *at, uint32_t count, tc_sort_item *items) {
  int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
  for (uint32_t index = 0; index < count; index++, at += TC_RECORD_HEADER_BYTES + tc_record_size(at)) {
    int64_t ts_ns = (int64_t)tc_load_u64(at);
    first_ns = TC_MIN(first_ns, ts_ns);
    last_ns = TC_MAX(last_ns, ts_ns);
    items[index].key = (uint64_t)ts_ns;
    items[index].pointer = at;
  }
  for (uint32_t index = 0; index < count; index++) items[index].key -= (uint64_t)first_ns;
  return tc_sort(items, items + count, count, (uint64_t)last_ns - (uint64_t)first_ns);
}

// Input that is only nearly in order, such as slices that were written at their ends, has a run for every few records.
// A merge would wait for memory at each of them, so they become one run while the CPU's cache still holds the block.
static void join_short_runs(tc_store *store) {
  tc_block *block = &TC_VEC_LAST(&store->blocks);
  uint32_t run_count = store->runs.count - block->first_run;
  if (run_count < MIN_SORTED_RUNS || run_count < block->size / SHORT_RUN_BYTES) return;
  uint32_t count = (uint32_t)(store->count - store->count_before_block);
  tc_sort_item *items = tc_resize(store->ctx, NULL, count, 2 * sizeof *items);
  uint8_t *copy = items ? tc_resize(store->ctx, NULL, block->size, 1) : NULL, *at = copy;
  if (!copy) return;
  const tc_sort_item *sorted = sort_records(block->data, count, items);
  for (uint32_t index = 0; index < count; index++) {
    const uint8_t *header = sorted[index].pointer;
    at = tc_copy(at, header, TC_RECORD_HEADER_BYTES + tc_record_size(header));
  }
  tc_free(store->ctx, items);
  tc_free(store->ctx, block->data);
  block->data = copy;
  store->runs.count = block->first_run;
  store->runs.items[store->runs.count++] = (tc_run){copy, at};
  store->at = store->limit = at;
  refund(store, (size_t)(run_count - 1) * RUN_BYTES);
}

bool tc_store_add_block(tc_store *store, size_t max_bytes) {
  if (max_bytes > TC_MAX_RECORD_BYTES) {
    return tc_fail(store->ctx, TC_OVER_LIMIT, "one event is bigger than the limit of %d MiB",
                   (TC_MAX_RECORD_BYTES + 1) >> 20);
  }
  end_run(store);
  if (store->blocks.count && !tc_failed(store->ctx)) join_short_runs(store);
  // Blocks grow with the store, so that a small trace or a small budget wastes little.
  uint64_t usual = TC_MIN(store->block_bytes, store->spool->budget_bytes / 16);
  size_t size = TC_MAX((size_t)TC_MIN(usual + MIN_BLOCK_BYTES, MAX_BLOCK_BYTES), max_bytes + TC_RECORD_HEADER_BYTES);
  uint8_t *block = tc_resize(store->ctx, NULL, size, 1);
  if (!block || !TC_VEC_PUSH(store->ctx, &store->blocks, (tc_block){block, size, store->runs.count})) return false;
  store->count_before_block = store->count;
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
  refund(store, bytes);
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
