#include "profile/table.h"

enum { FIRST_CAPACITY = 4, MAX_ITEMS = 1 << 30 };

static uint32_t hash_of(const tc_ctx *ctx, uint64_t key) {
  uint64_t state = (key ^ ctx->host.hash_seed) * 0x9e3779b97f4a7c15U;
  return (uint32_t)(((state ^ (state >> 32)) * 0xd6e8feb86659fd93U) >> 32);
}

static uint32_t shard_of(uint32_t hash) { return hash >> (32 - TC_TABLE_SHARD_BITS); }

static tc_table_slot *probe(const tc_table *table, const tc_table_shard *shard, uint64_t key, uint32_t hash) {
  for (uint32_t index = hash & shard->mask;; index = (index + 1) & shard->mask) {
    tc_table_slot *slot = &shard->slots[index];
    if (!slot->number || (slot->hash == hash && tc_load_u64(tc_table_item(table, slot->number)) == key)) return slot;
  }
}

static bool grow(tc_ctx *ctx, tc_table_shard *shard) {
  uint32_t old_capacity = shard->slots ? shard->mask + 1 : 0;
  uint32_t mask = (shard->slots ? old_capacity * 2 : FIRST_CAPACITY) - 1;
  tc_table_slot *slots = tc_alloc(ctx, (size_t)mask + 1, sizeof *slots);
  if (!slots) return false;
  for (uint32_t old = 0; old < old_capacity; old++) {
    if (!shard->slots[old].number) continue;
    uint32_t index = shard->slots[old].hash & mask;
    while (slots[index].number) index = (index + 1) & mask;
    slots[index] = shard->slots[old];
  }
  tc_free(ctx, shard->slots);
  shard->slots = slots;
  shard->mask = mask;
  return true;
}

static bool add_page(tc_ctx *ctx, tc_table *table) {
  if (table->count == MAX_ITEMS) return tc_fail(ctx, TC_OVER_LIMIT, "a table has more than %d entries", MAX_ITEMS);
  uint8_t *page = tc_alloc(ctx, TC_TABLE_PAGE_ITEMS, table->item_size);
  return page && TC_VEC_PUSH(ctx, &table->pages, page);
}

uint32_t tc_table_add(tc_ctx *ctx, tc_table *table, uint64_t key) {
  uint32_t hash = hash_of(ctx, key);
  tc_table_shard *shard = &table->shards[shard_of(hash)];
  if (shard->count >= shard->mask - shard->mask / 4 && !grow(ctx, shard)) return 0;
  tc_table_slot *slot = probe(table, shard, key, hash);
  if (slot->number) return slot->number;
  if (table->count % TC_TABLE_PAGE_ITEMS == 0 && !add_page(ctx, table)) return 0;
  *slot = (tc_table_slot){hash, ++table->count};
  shard->count++;
  memcpy(tc_table_item(table, table->count), &key, sizeof key);
  return table->count;
}

uint32_t tc_table_find(const tc_ctx *ctx, const tc_table *table, uint64_t key) {
  uint32_t hash = hash_of(ctx, key);
  const tc_table_shard *shard = &table->shards[shard_of(hash)];
  return shard->slots ? probe(table, shard, key, hash)->number : 0;
}

void *tc_table_need(tc_ctx *ctx, tc_table *table, uint64_t key) {
  uint32_t number = tc_table_add(ctx, table, key);
  return number ? tc_table_item(table, number) : NULL;
}

void tc_table_drop_index(tc_ctx *ctx, tc_table *table) {
  for (size_t shard = 0; shard < TC_COUNT_OF(table->shards); shard++) tc_free(ctx, table->shards[shard].slots);
  memset(table->shards, 0, sizeof table->shards);
}

void tc_table_free(tc_ctx *ctx, tc_table *table) {
  tc_table_drop_index(ctx, table);
  for (uint32_t page = 0; page < table->pages.count; page++) tc_free(ctx, table->pages.items[page]);
  TC_VEC_FREE(ctx, &table->pages);
  table->count = 0;
}
