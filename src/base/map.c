#include "base/map.h"

enum { FIRST_CAPACITY = 8 };

TC_NOINLINE static bool grow(tc_ctx *ctx, tc_map *map) {
  size_t old_capacity = map->slots ? (size_t)map->mask + 1 : 0;
  size_t capacity = map->slots ? old_capacity * 2 : FIRST_CAPACITY;
  tc_map grown = {tc_alloc(ctx, capacity, sizeof(tc_map_slot)), ctx->host.hash_seed, (uint32_t)capacity - 1,
                  map->count};
  if (!grown.slots) return false;
  for (size_t index = 0; index < old_capacity; index++) {
    const tc_map_slot *slot = &map->slots[index];
    if (slot->is_used) *tc_map_probe(&grown, slot->key, slot->subkey) = *slot;
  }
  tc_free(ctx, map->slots);
  *map = grown;
  return true;
}

uint32_t *tc_map_entry(tc_ctx *ctx, tc_map *map, uint64_t key, uint64_t subkey) {
  if (map->count >= map->mask - map->mask / 4 && !grow(ctx, map)) return NULL;
  tc_map_slot *slot = tc_map_probe(map, key, subkey);
  if (!slot->is_used) {
    *slot = (tc_map_slot){key, subkey, 0, true};
    map->count++;
  }
  return &slot->value;
}

bool tc_map_set(tc_ctx *ctx, tc_map *map, uint64_t key, uint64_t subkey, uint32_t value) {
  uint32_t *entry = tc_map_entry(ctx, map, key, subkey);
  if (entry) *entry = value;
  return entry != NULL;
}

void tc_map_remove(tc_map *map, uint64_t key, uint64_t subkey) {
  if (!map->count) return;
  uint32_t hole = (uint32_t)(tc_map_probe(map, key, subkey) - map->slots);
  if (!map->slots[hole].is_used) return;
  // Later entries of the cluster move back, so that no probe ends early at the hole.
  for (uint32_t index = (hole + 1) & map->mask; map->slots[index].is_used; index = (index + 1) & map->mask) {
    uint32_t home = tc_map_home(map, map->slots[index].key, map->slots[index].subkey);
    if (((index - home) & map->mask) < ((index - hole) & map->mask)) continue;
    map->slots[hole] = map->slots[index];
    hole = index;
  }
  map->slots[hole] = (tc_map_slot){0};
  map->count--;
}

void tc_map_clear(tc_map *map) {
  if (map->count) memset(map->slots, 0, ((size_t)map->mask + 1) * sizeof *map->slots);
  map->count = 0;
}

void tc_map_free(tc_ctx *ctx, tc_map *map) {
  tc_free(ctx, map->slots);
  *map = (tc_map){0};
}
