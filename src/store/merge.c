// Reading a store: a merge of its runs through a binary heap.
#include "store/spool.h"

enum { MIN_WINDOW_BYTES = 4 << 10 };

TC_INLINE bool precedes(const tc_merge_entry *a, const tc_merge_entry *b) {
  return (a->ts_ns < b->ts_ns) | ((a->ts_ns == b->ts_ns) & (a->order < b->order));
}

TC_INLINE void sift_down(tc_merge_entry *heap, uint32_t count, uint32_t hole, tc_merge_entry entry) {
  for (uint32_t child; (child = hole * 2 + 1) < count; hole = child) {
    if (child + 1 < count) child += precedes(&heap[child + 1], &heap[child]);
    if (!precedes(&heap[child], &entry)) break;
    heap[hole] = heap[child];
  }
  heap[hole] = entry;
}

void tc_store_start_merge(tc_store *store, bool with_spilled) {
  if (store->is_in_run) TC_VEC_LAST(&store->runs).end = store->at;
  store->heap.count = 0;
  store->top_size = 0;
  uint32_t spilled_count = store->spilled.count;
  if (!TC_VEC_RESERVE(store->ctx, &store->heap, (uint64_t)spilled_count + store->runs.count)) return;
  tc_merge_entry *heap = store->heap.items;
  for (uint32_t index = 0; with_spilled && index < spilled_count; index++) {
    tc_spilled_run *run = &store->spilled.items[index];
    run->offset = run->start;
    run->window.size = 0;
    heap[store->heap.count++] = (tc_merge_entry){run->first_ns, index, 0};
  }
  for (uint32_t index = 0; index < store->runs.count; index++) {
    int64_t first_ns = (int64_t)tc_load_u64(store->runs.items[index].at);
    heap[store->heap.count++] = (tc_merge_entry){first_ns, spilled_count + index, 0};
  }
  for (uint32_t index = store->heap.count / 2; index--;) sift_down(heap, store->heap.count, index, heap[index]);
}

TC_INLINE uint32_t size_with_header(const uint8_t *record) {
  return TC_RECORD_HEADER_BYTES + (tc_load_u32(record + sizeof(int64_t)) >> TC_RECORD_KIND_BITS);
}

// Moves the unread rest of the window to its start, and reads on until it holds `wanted` bytes.
static bool refill(tc_store *store, tc_spilled_run *run, tc_merge_entry *entry, size_t wanted) {
  tc_buf_drop_first(&run->window, entry->position);
  entry->position = 0;
  // All runs may be open at once, so many runs get smaller windows.
  uint64_t share = store->spool->budget_bytes / 4 / store->spilled.count + MIN_WINDOW_BYTES;
  uint64_t usual = TC_MIN(share, (uint64_t)TC_SPILL_BLOCK_BYTES);
  size_t size = (size_t)TC_MIN(TC_MAX(usual, wanted) - run->window.size, run->end - run->offset);
  uint8_t *room = tc_buf_reserve(&run->window, size);
  if (!room) return false;
  const tc_host *host = &store->ctx->host;
  if (run->window.size + size < wanted || !host->storage_read(host->user, run->offset, room, size)) {
    return tc_fail(store->ctx, TC_STORAGE_FAILED, "cannot read from temporary storage");
  }
  run->offset += size;
  run->window.size += size;
  return true;
}

// The whole record at the entry's position in a spilled run, or NULL at its end.
TC_INLINE const uint8_t *spilled_record(tc_store *store, tc_merge_entry *entry) {
  tc_spilled_run *run = &store->spilled.items[entry->order];
  if (TC_UNLIKELY(run->window.size - entry->position < TC_RECORD_HEADER_BYTES)) {
    if (run->offset == run->end) {
      tc_buf_free(&run->window);
      return NULL;
    }
    if (!refill(store, run, entry, TC_RECORD_HEADER_BYTES)) return NULL;
  }
  uint32_t size = size_with_header(run->window.data + entry->position);
  if (TC_UNLIKELY(run->window.size - entry->position < size) && !refill(store, run, entry, size)) return NULL;
  return run->window.data + entry->position;
}

TC_INLINE const uint8_t *record_at(tc_store *store, tc_merge_entry *entry) {
  if (entry->order < store->spilled.count) return spilled_record(store, entry);
  const tc_run *run = &store->runs.items[entry->order - store->spilled.count];
  return run->at + entry->position == run->end ? NULL : run->at + entry->position;
}

bool tc_store_next(tc_store *store, tc_record *record) {
  tc_merge_entry *heap = store->heap.items;
  if (store->top_size) {
    tc_merge_entry top = heap[0];
    top.position += store->top_size;
    store->top_size = 0;
    const uint8_t *next = record_at(store, &top);
    if (next) {
      top.ts_ns = (int64_t)tc_load_u64(next);
    } else {
      top = heap[--store->heap.count];
    }
    sift_down(heap, store->heap.count, 0, top);
  }
  const uint8_t *at = store->heap.count && !tc_failed(store->ctx) ? record_at(store, &heap[0]) : NULL;
  if (!at) return false;
  uint32_t word = tc_load_u32(at + sizeof(int64_t));
  size_t size = word >> TC_RECORD_KIND_BITS;
  store->top_size = TC_RECORD_HEADER_BYTES + (uint32_t)size;
  *record = (tc_record){heap[0].ts_ns, word & ((1U << TC_RECORD_KIND_BITS) - 1), {at + TC_RECORD_HEADER_BYTES, size}};
  return true;
}
