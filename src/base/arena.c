#include "base/arena.h"

// Blocks start small, since a trace may have many sequences with an arena each.
enum { MIN_BLOCK_BYTES = 256, MAX_BLOCK_BYTES = 1 << 20 };

struct tc_arena_block {
  tc_arena_block *older;
  size_t capacity;
  _Alignas(8) uint8_t data[];
};

void *tc_arena_alloc(tc_ctx *ctx, tc_arena *arena, size_t size) {
  size = size < SIZE_MAX / 2 ? (size + 7) & ~(size_t)7 : SIZE_MAX / 2;
  if (!arena->newest || size > arena->newest->capacity - arena->used) {
    size_t usual = TC_MIN(arena->total_bytes + MIN_BLOCK_BYTES, (size_t)MAX_BLOCK_BYTES);
    size_t capacity = TC_MAX(size, usual);
    tc_arena_block *block = tc_resize(ctx, NULL, sizeof *block + capacity, 1);
    if (!block) return NULL;
    *block = (tc_arena_block){arena->newest, capacity};
    *arena = (tc_arena){block, 0, arena->total_bytes + capacity};
  }
  arena->used += size;
  return arena->newest->data + arena->used - size;
}

tc_str tc_arena_copy(tc_ctx *ctx, tc_arena *arena, tc_str text) {
  uint8_t *copy = text.size ? tc_arena_alloc(ctx, arena, text.size) : NULL;
  return copy ? tc_str_between(copy, tc_copy(copy, text.data, text.size)) : TC_STR("");
}

static void free_blocks(tc_ctx *ctx, tc_arena_block *block) {
  while (block) {
    tc_arena_block *older = block->older;
    tc_free(ctx, block);
    block = older;
  }
}

void tc_arena_reset(tc_ctx *ctx, tc_arena *arena) {
  if (!arena->newest) return;
  free_blocks(ctx, arena->newest->older);
  arena->newest->older = NULL;
  *arena = (tc_arena){arena->newest, 0, arena->newest->capacity};
}

void tc_arena_free(tc_ctx *ctx, tc_arena *arena) {
  free_blocks(ctx, arena->newest);
  *arena = (tc_arena){0};
}
