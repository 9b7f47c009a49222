#include "packets/cut/held.h"

#include <stdlib.h>

#include "base/limits.h"

tc_held_item *tc_held_items_top(const tc_held_items *held, uint64_t key) {
  uint32_t number = tc_map_get(&held->top_by_key, key, 0);
  return number ? &held->entries.items[number - 1] : NULL;
}

static void fill(tc_held_items *held, tc_held_item *entry, const tc_item *item) {
  entry->copy.size = 0;
  uint8_t *room = tc_buf_reserve(&entry->copy, item->envelope.size + item->bytes.size);
  entry->item = *item;
  entry->serial = ++held->serial;
  entry->piece = 0;
  if (item->generation) tc_generations_hold(held->generations, item->generation);
  if (!room) return;
  uint8_t *content = tc_copy(room, item->envelope.data, item->envelope.size);
  tc_copy(content, item->bytes.data, item->bytes.size);
  entry->item.envelope.data = room;
  entry->item.bytes.data = content;
}

tc_held_item *tc_held_items_push(tc_held_items *held, uint64_t key, const tc_item *item) {
  tc_ctx *ctx = held->ctx;
  if (!held->free.count) {
    if (held->entries.count == TC_MAX_OPEN_SLICES) {
      tc_fail(ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d open slices and counters",
              TC_MAX_OPEN_SLICES);
      return NULL;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array that has room has items
    if (!TC_VEC_PUSH(ctx, &held->entries, (tc_held_item){.copy = tc_buf_make(ctx)})) return NULL;
    if (!TC_VEC_PUSH(ctx, &held->free, held->entries.count)) return NULL;
  }
  uint32_t *top = tc_map_entry(ctx, &held->top_by_key, key, 0);
  if (!top) return NULL;
  uint32_t number = held->free.items[--held->free.count];
  tc_held_item *entry = &held->entries.items[number - 1];
  entry->below = *top;
  entry->depth = *top ? held->entries.items[*top - 1].depth + 1 : 0;
  *top = number;
  fill(held, entry, item);
  return tc_failed(ctx) ? NULL : entry;
}

void tc_held_items_set(tc_held_items *held, const tc_item *item) {
  tc_held_item *entry = tc_held_items_top(held, item->key);
  if (!entry) {
    tc_held_items_push(held, item->key, item);
  } else if (entry->item.ts_ns <= item->ts_ns) {
    uint32_t replaced = entry->item.generation;
    fill(held, entry, item);
    if (replaced) tc_generations_release(held->generations, replaced);
  }
}

void tc_held_items_pop(tc_held_items *held, uint64_t key) {
  uint32_t number = tc_map_get(&held->top_by_key, key, 0);
  if (!number) return;
  tc_held_item *entry = &held->entries.items[number - 1];
  if (entry->below) {
    tc_map_set(held->ctx, &held->top_by_key, key, 0, entry->below);
  } else {
    tc_map_remove(&held->top_by_key, key, 0);
  }
  if (entry->item.generation) tc_generations_release(held->generations, entry->item.generation);
  entry->serial = 0;
  TC_VEC_PUSH(held->ctx, &held->free, number);
}

static int compare_ages(const void *left, const void *right) {
  const tc_held_item *a = *(tc_held_item *const *)left, *b = *(tc_held_item *const *)right;
  if (a->item.ts_ns != b->item.ts_ns) return a->item.ts_ns < b->item.ts_ns ? -1 : 1;
  return (a->serial > b->serial) - (a->serial < b->serial);
}

tc_held_item **tc_held_items_list(const tc_held_items *held) {
  tc_held_item **list = tc_alloc(held->ctx, (size_t)held->entries.count + 1, sizeof(tc_held_item *));
  if (!list) return NULL;
  size_t count = 0;
  for (uint32_t index = 0; index < held->entries.count; index++) {
    if (held->entries.items[index].serial) list[count++] = &held->entries.items[index];
  }
  qsort(list, count, sizeof(tc_held_item *), compare_ages);
  return list;
}
