// A hash table from a pair of 64-bit numbers to a 32-bit one, usually an index. A zeroed map is empty.
// It costs 32 to 64 bytes an entry. Its order depends on a random seed, so it offers no iteration.
#pragma once

#include "base/context.h"

typedef struct {
  uint64_t key;
  uint64_t subkey;
  uint32_t value;
  uint32_t is_used;
} tc_map_slot;

typedef struct {
  tc_map_slot *slots;
  uint64_t seed;
  uint32_t mask;
  uint32_t count;
} tc_map;

TC_INLINE uint32_t tc_map_home(const tc_map *map, uint64_t key, uint64_t subkey) {
  uint64_t state = (key ^ map->seed) * 0x9e3779b97f4a7c15U;
  state = (state ^ (state >> 32) ^ subkey) * 0xd6e8feb86659fd93U;
  state = (state ^ (state >> 32)) * 0x9e3779b97f4a7c15U;
  return (uint32_t)(state >> 32) & map->mask;
}

// The key's slot, or the free one where it belongs. The map must have slots.
TC_INLINE tc_map_slot *tc_map_probe(const tc_map *map, uint64_t key, uint64_t subkey) {
  for (uint32_t index = tc_map_home(map, key, subkey);; index = (index + 1) & map->mask) {
    tc_map_slot *slot = &map->slots[index];
    if (!slot->is_used || (slot->key == key && slot->subkey == subkey)) return slot;
  }
}

// The value, or 0 for an absent key: store indexes from 1.
TC_INLINE uint32_t tc_map_get(const tc_map *map, uint64_t key, uint64_t subkey) {
  return map->count ? tc_map_probe(map, key, subkey)->value : 0;
}

// The place of the key's value, which starts as 0. It lasts until the map next changes. NULL when out of memory.
TC_MUST_CHECK uint32_t *tc_map_entry(tc_ctx *ctx, tc_map *map, uint64_t key, uint64_t subkey);
// False when out of memory.
bool tc_map_set(tc_ctx *ctx, tc_map *map, uint64_t key, uint64_t subkey, uint32_t value);
void tc_map_remove(tc_map *map, uint64_t key, uint64_t subkey);
// Both leave it empty and usable. The first keeps its memory.
void tc_map_clear(tc_map *map);
void tc_map_free(tc_ctx *ctx, tc_map *map);
