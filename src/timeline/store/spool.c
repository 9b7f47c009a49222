#include "timeline/store/spool.h"

enum { BLOCKS_PER_STEP = 2 };

tc_spool *tc_spool_create(tc_ctx *ctx, uint64_t budget_bytes) {
  tc_spool *spool = TC_NEW(ctx, tc_spool);
  if (spool) *spool = (tc_spool){.ctx = ctx, .budget_bytes = budget_bytes, .pending = tc_buf_make(ctx)};
  return spool;
}

bool tc_spool_is_full(const tc_spool *spool) {
  // A store that fills during a replay of the others gets a share even if those have taken the whole budget.
  uint64_t left = spool->budget_bytes - TC_MIN(spool->sealed_bytes, spool->budget_bytes);
  return spool->open_bytes > TC_MAX(left, spool->budget_bytes / 4);
}

uint64_t tc_spool_spilled_bytes(const tc_spool *spool) { return spool->file_bytes; }

static tc_store *fullest_store(const tc_spool *spool) {
  tc_store *fullest = NULL;
  for (uint32_t index = 0; index < spool->stores.count; index++) {
    tc_store *store = spool->stores.items[index];
    if (!store->is_sealed && (!fullest || store->block_bytes > fullest->block_bytes)) fullest = store;
  }
  return fullest;
}

// A quarter of the budget, so that a trace which is only just too big stays mostly in memory.
static uint32_t blocks_to_spill(const tc_store *store) {
  uint32_t count = 0;
  for (uint64_t bytes = 0; count < store->blocks.count && bytes <= store->spool->budget_bytes / 4; count++) {
    bytes += store->blocks.items[count].size;
  }
  return count;
}

static void flush(tc_spool *spool) {
  const tc_host *host = &spool->ctx->host;
  if (spool->pending.size && !host->storage_append(host->user, spool->pending.data, spool->pending.size)) {
    tc_fail(spool->ctx, TC_STORAGE_FAILED, "cannot write to temporary storage, perhaps for lack of space");
  }
  spool->file_bytes += spool->pending.size;
  spool->pending.size = 0;
}

// Returns false when the store has no more records.
static bool spill_block(tc_spool *spool) {
  tc_record record;
  bool has_more = true;
  while (spool->pending.size < TC_SPILL_BLOCK_BYTES && (has_more = tc_store_next(spool->spilling, &record))) {
    size_t size = TC_RECORD_HEADER_BYTES + record.bytes.size;
    uint8_t *at = tc_buf_reserve(&spool->pending, size);
    if (!at) return false;
    tc_buf_commit(&spool->pending, tc_copy(at, record.bytes.data - TC_RECORD_HEADER_BYTES, size));
  }
  flush(spool);
  return has_more;
}

static void finish_spill(tc_spool *spool) {
  tc_store *store = spool->spilling;
  spool->run.end = spool->file_bytes;
  if (spool->run.end > spool->run.start) TC_VEC_PUSH(spool->ctx, &store->spilled, spool->run);
  tc_store_release(store, spool->spilling_blocks);
  tc_buf_free(&spool->pending);
  spool->spilling = NULL;
}

bool tc_spool_relieve(tc_spool *spool, tc_step *step) {
  if (!spool->spilling && !tc_spool_is_full(spool)) return false;
  *step = spool->has_storage ? TC_STEP_BUSY : TC_STEP_NEED_STORAGE;
  if (!spool->has_storage) {
    spool->has_storage = true;
    return true;
  }
  if (!spool->spilling) {
    tc_store *store = spool->spilling = fullest_store(spool);
    if (!store) return false;
    spool->spilling_blocks = blocks_to_spill(store);
    tc_store_start_merge(store, spool->spilling_blocks, false);
    int64_t first_ns = tc_store_next_batch(store) ? (int64_t)tc_load_u64(store->merge.next->pointer) : 0;
    spool->run = (tc_spilled_run){.first_ns = first_ns, .start = spool->file_bytes, .window = tc_buf_make(spool->ctx)};
  }
  for (int block = 0; block < BLOCKS_PER_STEP && spool->spilling; block++) {
    if (!spill_block(spool)) finish_spill(spool);
  }
  return true;
}
