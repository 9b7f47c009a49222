// Reading a store: a merge of its runs through a binary heap.
#include "timeline/store/spool.h"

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

static void close_window(tc_store *store, tc_spilled_run *run) {
  store->window_bytes -= run->window.capacity;
  tc_buf_free(&run->window);
}

void tc_store_start_merge(tc_store *store, uint32_t block_count, bool with_spilled) {
  if (store->is_in_run) TC_VEC_LAST(&store->runs).end = store->at;
  store->heap.count = 0;
  store->top_at = store->top_end = NULL;
  uint32_t spilled_count = store->spilled.count, run_count = tc_store_runs_in(store, block_count);
  if (!TC_VEC_RESERVE(store->ctx, &store->heap, (uint64_t)spilled_count + run_count)) return;
  tc_merge_entry *heap = store->heap.items;
  for (uint32_t index = 0; with_spilled && index < spilled_count; index++) {
    tc_spilled_run *run = &store->spilled.items[index];
    run->offset = run->start;
    close_window(store, run);
    heap[store->heap.count++] = (tc_merge_entry){run->first_ns, index, 0};
  }
  for (uint32_t index = 0; index < run_count; index++) {
    int64_t first_ns = (int64_t)tc_load_u64(store->runs.items[index].at);
    heap[store->heap.count++] = (tc_merge_entry){first_ns, spilled_count + index, 0};
  }
  for (uint32_t index = store->heap.count / 2; index--;) sift_down(heap, store->heap.count, index, heap[index]);
}

// Moves the unread rest of the window to its start, and reads on until it holds `wanted` bytes.
static bool refill(tc_store *store, tc_spilled_run *run, tc_merge_entry *entry, size_t wanted) {
  tc_buf_drop_first(&run->window, entry->position);
  entry->position = 0;
  // Few runs overlap in time as a rule. If many do, the later ones get smaller windows.
  uint64_t allowance = store->spool->budget_bytes / 8;
  bool has_room = store->window_bytes - run->window.capacity + TC_SPILL_BLOCK_BYTES <= allowance;
  uint64_t usual = has_room ? TC_SPILL_BLOCK_BYTES
                            : TC_MIN(allowance / store->spilled.count + MIN_WINDOW_BYTES, TC_SPILL_BLOCK_BYTES);
  size_t size = (size_t)TC_MIN(TC_MAX(usual, wanted) - run->window.size, run->end - run->offset);
  store->window_bytes -= run->window.capacity;
  uint8_t *room = tc_buf_reserve(&run->window, size);
  store->window_bytes += run->window.capacity;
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
      close_window(store, run);
      return NULL;
    }
    if (!refill(store, run, entry, TC_RECORD_HEADER_BYTES)) return NULL;
  }
  uint32_t size = TC_RECORD_HEADER_BYTES + tc_record_size(run->window.data + entry->position);
  if (TC_UNLIKELY(run->window.size - entry->position < size) && !refill(store, run, entry, size)) return NULL;
  return run->window.data + entry->position;
}

// What is at hand of a run. Positions count from its start.
TC_INLINE tc_run stretch_of(const tc_store *store, uint32_t order) {
  if (order >= store->spilled.count) return store->runs.items[order - store->spilled.count];
  const tc_buf *window = &store->spilled.items[order].window;
  return (tc_run){window->data, window->data + window->size};
}

// Notes how far the top run has been read, and moves it to its place in the heap.
TC_INLINE void settle_top(tc_store *store) {
  tc_merge_entry *heap = store->heap.items, top = heap[0];
  top.position = (uint32_t)(store->top_at - stretch_of(store, top.order).at);
  const uint8_t *next = top.order < store->spilled.count  ? spilled_record(store, &top)
                        : store->top_at == store->top_end ? NULL
                                                          : store->top_at;
  if (next) {
    top.ts_ns = (int64_t)tc_load_u64(next);
  } else {
    top = heap[--store->heap.count];
  }
  sift_down(heap, store->heap.count, 0, top);
}

const uint8_t *tc_store_merge_next(tc_store *store) {
  if (store->top_at) settle_top(store);
  store->top_at = store->top_end = NULL;
  tc_merge_entry *heap = store->heap.items;
  uint32_t count = store->heap.count;
  if (!count || tc_failed(store->ctx) || (heap[0].order < store->spilled.count && !spilled_record(store, &heap[0])))
    return NULL;
  tc_run stretch = stretch_of(store, heap[0].order);
  const uint8_t *at = stretch.at + heap[0].position;
  store->top_at = at + TC_RECORD_HEADER_BYTES + tc_record_size(at);
  store->top_end = stretch.end;
  store->rival_ns = count > 2 ? TC_MIN(heap[1].ts_ns, heap[2].ts_ns) : count > 1 ? heap[1].ts_ns : INT64_MAX;
  if (store->order) {
    // Every record must come this way.
    store->rival_ns = INT64_MIN;
    store->order[store->order_count++] = at;
    store->order_next = store->order_count;
  }
  return at;
}
