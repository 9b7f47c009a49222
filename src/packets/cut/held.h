// What is alive at one time: the latest value under each key, and a stack of open slices under each key. It keeps a
// copy of each such item.
#pragma once

#include "base/map.h"
#include "packets/cut/interning.h"
#include "packets/cut/item.h"

typedef struct {
  // Its views point into `copy`.
  tc_item item;
  tc_buf copy;
  // Counts from 1 in order of arrival. 0 if the entry is free.
  uint64_t serial;
  // The entry under it on its stack, from 1, and how many are there.
  uint32_t below, depth;
  // The number of the last piece that it was written to.
  uint32_t piece;
} tc_held_item;

// Set the first two members and zero the rest.
typedef struct {
  tc_ctx *ctx;
  tc_generations *generations;
  tc_map top_by_key;
  TC_VEC(tc_held_item) entries;
  TC_VEC(uint32_t) free;
  uint64_t serial;
} tc_held_items;

// Pointers to entries last until the next push or set. These give NULL if there is none, or when the job has failed.
tc_held_item *tc_held_items_top(const tc_held_items *held, uint64_t key);
static inline tc_held_item *tc_held_items_below(const tc_held_items *held, const tc_held_item *entry) {
  return entry->below ? &held->entries.items[entry->below - 1] : NULL;
}
tc_held_item *tc_held_items_push(tc_held_items *held, uint64_t key, const tc_item *item);
// Replaces the key's one entry, unless that is later. So values may come in any order.
void tc_held_items_set(tc_held_items *held, const tc_item *item);
void tc_held_items_pop(tc_held_items *held, uint64_t key);

// All entries, oldest first, and then NULL. The caller frees the list.
tc_held_item **tc_held_items_list(const tc_held_items *held);
