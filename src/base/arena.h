// Many small allocations that never move and are freed together. A zeroed arena is empty.
#pragma once

#include "base/context.h"

typedef struct tc_arena_block tc_arena_block;

typedef struct {
  tc_arena_block *newest;
  size_t used;  // Of the newest block
  size_t total_bytes;
} tc_arena;

// Aligned to 8 bytes, and not zeroed. NULL when out of memory.
TC_MUST_CHECK void *tc_arena_alloc(tc_ctx *ctx, tc_arena *arena, size_t size);
// Empty when out of memory.
tc_str tc_arena_copy(tc_ctx *ctx, tc_arena *arena, tc_str text);
// Forgets all allocations, but keeps the newest block for the next ones.
void tc_arena_reset(tc_ctx *ctx, tc_arena *arena);
void tc_arena_free(tc_ctx *ctx, tc_arena *arena);
