#include "base/pool.h"

enum { FIRST_CAPACITY = 16 };

static tc_pool_slot *probe(const tc_pool *pool, tc_str text, uint32_t hash) {
  for (uint32_t index = hash & pool->mask;; index = (index + 1) & pool->mask) {
    tc_pool_slot *slot = &pool->slots[index];
    if (!slot->id || (slot->hash == hash && tc_str_equals(tc_pool_get(pool, slot->id), text))) return slot;
  }
}

TC_NOINLINE static bool grow(tc_ctx *ctx, tc_pool *pool) {
  size_t old_capacity = pool->slots ? (size_t)pool->mask + 1 : 0;
  size_t capacity = pool->slots ? old_capacity * 2 : FIRST_CAPACITY;
  tc_pool_slot *slots = tc_alloc(ctx, capacity, sizeof *slots);
  if (!slots) return false;
  pool->mask = (uint32_t)capacity - 1;
  for (size_t old = 0; old < old_capacity; old++) {
    if (!pool->slots[old].id) continue;
    uint32_t index = pool->slots[old].hash & pool->mask;
    while (slots[index].id) index = (index + 1) & pool->mask;
    slots[index] = pool->slots[old];
  }
  tc_free(ctx, pool->slots);
  pool->slots = slots;
  return true;
}

uint32_t tc_pool_add(tc_ctx *ctx, tc_pool *pool, tc_str text) {
  if (!text.size) return 0;
  if (pool->strings.count >= pool->mask - pool->mask / 4 && !grow(ctx, pool)) return 0;
  uint32_t hash = (uint32_t)tc_str_hash(text, ctx->host.hash_seed);
  tc_pool_slot *slot = probe(pool, text, hash);
  if (slot->id) return slot->id;
  tc_str copy = tc_arena_copy(ctx, &pool->arena, text);
  if (!copy.size || !TC_VEC_PUSH(ctx, &pool->strings, copy)) return 0;
  *slot = (tc_pool_slot){hash, pool->strings.count};
  return slot->id;
}

uint32_t tc_pool_find(const tc_ctx *ctx, const tc_pool *pool, tc_str text) {
  return pool->slots ? probe(pool, text, (uint32_t)tc_str_hash(text, ctx->host.hash_seed))->id : 0;
}

void tc_pool_free(tc_ctx *ctx, tc_pool *pool) {
  tc_arena_free(ctx, &pool->arena);
  TC_VEC_FREE(ctx, &pool->strings);
  tc_free(ctx, pool->slots);
  *pool = (tc_pool){0};
}
