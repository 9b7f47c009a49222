// Reads a store in time order, a batch at a time. A batch is what all runs have in one stretch of time, gathered run by
// run and then sorted. A heap would mispredict several branches for each record, and miss the cache for most.
#include "timeline/store/spool.h"

// A batch and its records fit the CPU's caches.
enum { USUAL_BATCH = 2048 };
enum { MIN_OPENED_AT_ONCE = 64, MIN_WINDOW_BYTES = 4 << 10 };
// A run that gives a batch only a few records is not fetched ahead.
enum { CACHE_LINE_BYTES = 64, UNFETCHED_BYTES = 512, FETCHED_BYTES = 4 << 10 };

TC_INLINE int64_t time_of(const uint8_t *header) { return (int64_t)tc_load_u64(header); }
// Keys are unsigned, and in the order of the times.
static uint64_t key_of(int64_t ts_ns) { return (uint64_t)ts_ns ^ (uint64_t)INT64_MIN; }

static void close_window(tc_store *store, tc_spilled_run *run) {
  store->window_bytes -= run->window.capacity;
  tc_buf_free(&run->window);
}

void tc_store_end_merge(tc_store *store) {
  for (uint32_t index = 0; index < store->spilled.count; index++) close_window(store, &store->spilled.items[index]);
  TC_VEC_FREE(store->ctx, &store->merge.waiting);
  TC_VEC_FREE(store->ctx, &store->merge.open);
  TC_VEC_FREE(store->ctx, &store->merge.room);
  store->merge = (tc_merge){0};
}

void tc_store_start_merge(tc_store *store, uint32_t block_count, bool with_spilled) {
  if (store->is_in_run) TC_VEC_LAST(&store->runs).end = store->at;
  tc_store_end_merge(store);
  tc_merge *merge = &store->merge;
  uint32_t first = with_spilled ? 0 : store->spilled.count;
  uint32_t count = store->spilled.count + tc_store_runs_in(store, block_count) - first;
  if (!count || !TC_VEC_RESERVE(store->ctx, &merge->waiting, count) || !TC_VEC_RESERVE(store->ctx, &merge->room, count))
    return;
  for (uint32_t index = 0, number = first; index < count; index++, number++) {
    bool is_spilled = number < store->spilled.count;
    int64_t first_ns = is_spilled ? store->spilled.items[number].first_ns
                                  : time_of(store->runs.items[number - store->spilled.count].at);
    merge->waiting.items[index] = (tc_sort_item){key_of(first_ns), .index = number};
  }
  const tc_sort_item *sorted = tc_sort(merge->waiting.items, merge->room.items, count, UINT64_MAX);
  memmove(merge->waiting.items, sorted, count * sizeof *sorted);
  merge->waiting.count = count;
}

static bool read_more(tc_store *store, tc_spilled_run *run, size_t wanted) {
  size_t size = (size_t)TC_MIN(wanted - TC_MIN(wanted, run->window.size), run->end - run->offset);
  store->window_bytes -= run->window.capacity;
  uint8_t *room = tc_buf_reserve(&run->window, size);
  store->window_bytes += run->window.capacity;
  if (!room) return false;
  const tc_host *host = &store->ctx->host;
  if (size && !host->storage_read(host->user, run->offset, room, size)) {
    return tc_fail(store->ctx, TC_STORAGE_FAILED, "cannot read from temporary storage");
  }
  run->offset += size;
  run->window.size += size;
  return true;
}

static void find_whole_records(tc_spilled_run *run) {
  for (size_t left; (left = run->window.size - run->whole_bytes) >= TC_RECORD_HEADER_BYTES;) {
    const uint8_t *header = run->window.data + run->whole_bytes;
    if (tc_record_size(header) > left - TC_RECORD_HEADER_BYTES) break;
    run->last_whole_ns = time_of(header);
    run->whole_bytes += TC_RECORD_HEADER_BYTES + tc_record_size(header);
  }
}

// Drops the `used` bytes of a spilled run's window, and reads on until it holds at least one whole record.
static bool refill(tc_store *store, tc_open_run *open, size_t used) {
  tc_spilled_run *run = &store->spilled.items[open->number];
  tc_buf_drop_first(&run->window, used);
  run->whole_bytes -= used;
  // Few runs overlap in time as a rule. If many do, the later ones get smaller windows.
  uint64_t allowance = store->spool->budget_bytes / 8;
  bool has_room = store->window_bytes - run->window.capacity + TC_SPILL_BLOCK_BYTES <= allowance;
  uint64_t share = TC_MIN(allowance / store->spilled.count + MIN_WINDOW_BYTES, TC_SPILL_BLOCK_BYTES);
  if (!read_more(store, run, has_room ? TC_SPILL_BLOCK_BYTES : (size_t)share)) return false;
  if (!read_more(store, run, TC_RECORD_HEADER_BYTES + (size_t)tc_record_size(run->window.data))) return false;
  find_whole_records(run);
  if (!run->whole_bytes) return tc_fail(store->ctx, TC_STORAGE_FAILED, "cannot read from temporary storage");
  open->rest = (tc_run){run->window.data, run->window.data + run->whole_bytes};
  open->next_ns = time_of(open->rest.at);
  return true;
}

// NULL unless some of the run is still in the scratch file.
static tc_spilled_run *unread_part(const tc_store *store, const tc_open_run *open) {
  tc_spilled_run *run = open->number < store->spilled.count ? &store->spilled.items[open->number] : NULL;
  return run && run->offset < run->end ? run : NULL;
}

// Frees the block of a run that is used up, if the block's other runs are too.
static void pass_run(tc_store *store, uint32_t run) {
  uint32_t index = 0;
  for (uint32_t past = store->blocks.count; past - index > 1;) {
    uint32_t middle = (index + past) / 2;
    *(store->blocks.items[middle].first_run <= run ? &index : &past) = middle;
  }
  tc_block *block = &store->blocks.items[index];
  if (block->first_run + ++block->read_runs < tc_store_runs_in(store, index + 1)) return;
  tc_free(store->ctx, block->data);
  block->data = NULL;
}

// Drops the runs that are used up, and fills the windows that are low. Lowers `earliest` to the key of the next record.
static bool tidy_open_runs(tc_store *store, uint64_t *earliest) {
  tc_merge *merge = &store->merge;
  uint32_t kept = 0;
  TC_VEC_EACH(tc_open_run, open, &merge->open) {
    const tc_spilled_run *run = unread_part(store, open);
    bool is_low = run && (size_t)(open->rest.end - open->rest.at) <= run->window.size / 8;
    if (is_low && !refill(store, open, (size_t)(open->rest.at - run->window.data))) return false;
    if (open->rest.at != open->rest.end) {
      *earliest = TC_MIN(*earliest, key_of(open->next_ns));
      merge->open.items[kept++] = *open;
    } else if (open->number < store->spilled.count) {
      close_window(store, &store->spilled.items[open->number]);
    } else if (merge->frees_blocks) {
      pass_run(store, open->number - store->spilled.count);
    }
  }
  merge->open.count = kept;
  return true;
}

static bool start_run(tc_store *store, tc_open_run *open, uint32_t number) {
  *open = (tc_open_run){.number = number};
  if (number >= store->spilled.count) {
    open->rest = store->runs.items[number - store->spilled.count];
    open->next_ns = time_of(open->rest.at);
    return true;
  }
  tc_spilled_run *run = &store->spilled.items[number];
  run->offset = run->start;
  run->whole_bytes = 0;
  return refill(store, open, 0);
}

// Opens the runs that start by the key `last`, and keeps the open ones in order of their numbers. If they are too many,
// it lowers `last` instead, since a run that is opened early is looked at for each batch.
static bool open_runs(tc_store *store, uint64_t earliest, uint64_t *last) {
  tc_merge *merge = &store->merge;
  tc_sort_item *waiting = merge->waiting.items + merge->opened;
  uint32_t left = merge->waiting.count - merge->opened, most = TC_MAX(MIN_OPENED_AT_ONCE, merge->open.count);
  if (most < left) *last = TC_MIN(*last, waiting[most].key - (waiting[most].key > earliest));
  uint32_t count = 0;
  for (; count < left && waiting[count].key <= *last; count++) waiting[count].key = waiting[count].index;
  merge->opened += count;
  if (!TC_VEC_RESERVE(store->ctx, &merge->open, merge->open.count + count)) return false;
  const tc_sort_item *added = tc_sort(waiting, merge->room.items, count, store->spilled.count + store->runs.count);
  // The two lists are merged from their ends.
  tc_open_run *open = merge->open.items;
  uint32_t older = merge->open.count;
  merge->open.count += count;
  while (count) {
    uint32_t number = added[--count].index;
    for (; older && open[older - 1].number > number; older--) open[older + count] = open[older - 1];
    if (!start_run(store, &open[older + count], number)) return false;
  }
  return true;
}

// A batch must not pass what a window holds.
static uint64_t last_key_at_hand(const tc_store *store, uint64_t earliest, uint64_t last) {
  const tc_merge *merge = &store->merge;
  for (uint32_t index = 0; index < merge->open.count && merge->open.items[index].number < store->spilled.count;
       index++) {
    const tc_spilled_run *run = unread_part(store, &merge->open.items[index]);
    uint64_t key = run ? key_of(run->last_whole_ns) : 0;
    if (run) last = TC_MIN(last, key - (key > earliest));
  }
  return last;
}

typedef struct {
  // Keys count from the time `first_ns`, and go up to `span_ns`.
  int64_t first_ns;
  uint64_t span_ns;
  tc_sort_item *items;
  uint32_t count, capacity;
  bool is_sorted;
} batch;

// Each record's place follows from the one before, so a walk waits for memory at every long record. These loads do not
// depend on each other, and wait together; wasm has no prefetch. Returns how far it has fetched.
TC_NOINLINE static const uint8_t *fetch_ahead(const uint8_t *at, const uint8_t *end) {
  size_t size = TC_MIN((size_t)(end - at), FETCHED_BYTES);
  uint8_t sum = 0;
  for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES) sum |= at[offset];
  volatile uint8_t used = sum;
  (void)used;
  return at + size;
}

// Takes a run's records of the batch's time. False if there may be more of them, but no room or no more at hand.
TC_INLINE bool take_from(const tc_store *store, tc_open_run *open, batch *taken) {
  const uint8_t *at = open->rest.at, *end = open->rest.end;
  tc_sort_item *item = taken->items + taken->count, *items_end = taken->items + taken->capacity;
  uint64_t first_ns = (uint64_t)taken->first_ns, span_ns = taken->span_ns;
  if ((uint64_t)open->next_ns - first_ns > span_ns) return true;
  if (taken->count && item[-1].key > (uint64_t)open->next_ns - first_ns) taken->is_sorted = false;
  const uint8_t *fetched = at + TC_MIN((size_t)(end - at), UNFETCHED_BYTES);
  for (uint64_t key; at != end && item != items_end && (key = tc_load_u64(at) - first_ns) <= span_ns; item++) {
    if (TC_UNLIKELY(at >= fetched)) fetched = fetch_ahead(at, end);
    item->key = key;
    item->pointer = at;
    at += TC_RECORD_HEADER_BYTES + tc_record_size(at);
  }
  taken->count = (uint32_t)(item - taken->items);
  open->rest.at = at;
  if (at != end) open->next_ns = time_of(at);
  return item != items_end && (at != end || !unread_part(store, open));
}

// Returns the records to their runs. `counts` is how many the batch had after each of the first `run_count` runs.
static void give_back(tc_merge *merge, const batch *taken, const tc_sort_item *counts, uint32_t run_count) {
  for (uint32_t index = 0, start = 0; index < run_count; start = counts[index++].index) {
    if (counts[index].index == start) continue;
    merge->open.items[index].rest.at = taken->items[start].pointer;
    merge->open.items[index].next_ns = time_of(taken->items[start].pointer);
  }
}

// False if the span holds too much. Records of one instant are in order as they come, so of those any first part will
// do.
static bool gather(tc_store *store, batch *taken, tc_sort_item *counts) {
  tc_merge *merge = &store->merge;
  taken->count = 0;
  taken->is_sorted = true;
  for (uint32_t index = 0; index < merge->open.count; index++) {
    bool is_whole = take_from(store, &merge->open.items[index], taken);
    counts[index].index = taken->count;
    if (is_whole) continue;
    if (taken->span_ns) give_back(merge, taken, counts, index + 1);
    return !taken->span_ns;
  }
  return true;
}

static bool merge_batch(tc_store *store) {
  tc_merge *merge = &store->merge;
  bool has_waiting = merge->opened < merge->waiting.count;
  uint64_t earliest = has_waiting ? merge->waiting.items[merge->opened].key : UINT64_MAX;
  if (tc_failed(store->ctx) || !merge->waiting.count || !tidy_open_runs(store, &earliest)) return false;
  if (!has_waiting && !merge->open.count) return false;
  uint64_t last = earliest + TC_MIN(merge->span_ns, UINT64_MAX - earliest);
  if (merge->open.count) last = last_key_at_hand(store, earliest, last);
  if (has_waiting && !open_runs(store, earliest, &last)) return false;
  // Each batch looks at every open run, so it is larger if they are many.
  uint32_t usual = TC_MAX(USUAL_BATCH, merge->open.count / 2 + 1), capacity = 2 * usual;
  if (!TC_VEC_RESERVE(store->ctx, &merge->room, 2 * (uint64_t)capacity)) return false;
  tc_sort_item *spare = merge->room.items + capacity;
  batch taken = {(int64_t)key_of((int64_t)earliest), last_key_at_hand(store, earliest, last) - earliest,
                 merge->room.items, .capacity = capacity};
  // Shrinking ever faster bounds the tries where a burst follows a long silence.
  for (unsigned shrink = 2; !gather(store, &taken, spare); shrink = TC_MIN(shrink + 2, 16)) taken.span_ns >>= shrink;
  merge->span_ns = taken.span_ns;
  if (taken.count < usual / 2 && taken.span_ns < UINT64_MAX / 2) merge->span_ns = taken.span_ns * 2 + 1;
  if (taken.count > usual) merge->span_ns = taken.span_ns / 4 * 3;
  merge->next = taken.is_sorted ? taken.items : tc_sort(taken.items, spare, taken.count, taken.span_ns);
  merge->end = merge->next + taken.count;
  return true;
}

static bool repeat_batch(tc_store *store) {
  tc_merge *merge = &store->merge;
  uint32_t count = (uint32_t)TC_MIN(store->order_count - store->order_given, USUAL_BATCH);
  if (!TC_VEC_RESERVE(store->ctx, &merge->room, count)) return false;
  for (uint32_t index = 0; index < count; index++) {
    const uint8_t *header = store->order[store->order_given++];
    // The key is not needed, but reading it here fetches many records from memory at once.
    merge->room.items[index].key = tc_load_u64(header);
    merge->room.items[index].pointer = header;
  }
  merge->next = merge->room.items;
  merge->end = merge->next + count;
  return true;
}

bool tc_store_next_batch(tc_store *store) {
  if (store->order_given < store->order_count) return repeat_batch(store);
  if (!merge_batch(store)) return false;
  if (!store->order) return true;
  for (const tc_sort_item *item = store->merge.next; item < store->merge.end; item++)
    store->order[store->order_count++] = item->pointer;
  store->order_given = store->order_count;
  return true;
}
