// Keeps one copy of each distinct string, under a small id that counts up from 1 in order of arrival. Id 0 is the
// empty string. The copies never move. A zeroed pool is empty; a string costs its length and about 24 bytes.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

typedef struct {
  uint32_t hash;
  uint32_t id;
} tc_pool_slot;

typedef struct {
  tc_arena arena;
  TC_VEC(tc_str) strings;
  tc_pool_slot *slots;
  uint32_t mask;
} tc_pool;

// 0 also when out of memory.
uint32_t tc_pool_add(tc_ctx *ctx, tc_pool *pool, tc_str text);
// 0 also when it is not there.
uint32_t tc_pool_find(const tc_ctx *ctx, const tc_pool *pool, tc_str text);
void tc_pool_free(tc_ctx *ctx, tc_pool *pool);

TC_INLINE tc_str tc_pool_get(const tc_pool *pool, uint32_t id) { return id ? pool->strings.items[id - 1] : TC_STR(""); }
