// Items under 64-bit keys, numbered from 1 in order of arrival, for tables with millions of entries. Items never move
// and no growth touches more than a small part of the table, so memory has no peaks and steps stay short.
// An entry costs its item and 11 to 22 bytes.
#pragma once

#include "base/vector.h"

enum { TC_TABLE_PAGE_ITEMS = 256, TC_TABLE_SHARD_BITS = 6 };

typedef struct {
  uint32_t hash;
  uint32_t number;
} tc_table_slot;

typedef struct {
  tc_table_slot *slots;
  uint32_t mask;
  uint32_t count;
} tc_table_shard;

// Set `item_size` and zero the rest. An item's first member is its key, a uint64_t.
typedef struct {
  size_t item_size;
  uint32_t count;
  TC_VEC(uint8_t *) pages;
  tc_table_shard shards[1 << TC_TABLE_SHARD_BITS];
} tc_table;

// The key's number. A new item is zeroed but for its key. 0 when out of memory.
uint32_t tc_table_add(tc_ctx *ctx, tc_table *table, uint64_t key);
// 0 if absent.
uint32_t tc_table_find(const tc_ctx *ctx, const tc_table *table, uint64_t key);
// As tc_table_add, but gives the item, or NULL.
void *tc_table_need(tc_ctx *ctx, tc_table *table, uint64_t key);
// Frees what finds items by key. They can still be had by number.
void tc_table_drop_index(tc_ctx *ctx, tc_table *table);
void tc_table_free(tc_ctx *ctx, tc_table *table);

TC_INLINE void *tc_table_item(const tc_table *table, uint32_t number) {
  return table->pages.items[(number - 1) / TC_TABLE_PAGE_ITEMS] + (number - 1) % TC_TABLE_PAGE_ITEMS * table->item_size;
}
