#include "base/vector.h"

bool tc_vec_grow(tc_ctx *ctx, void *items, uint32_t *capacity, uint64_t needed, size_t item_size) {
  if (needed > INT32_MAX) return tc_fail(ctx, TC_OVER_LIMIT, "a table has more than %d entries", INT32_MAX);
  uint64_t ample = (uint64_t)*capacity + *capacity / 2 + 4;
  uint32_t count = (uint32_t)TC_MAX(needed, ample);
  void *block;
  memcpy(&block, items, sizeof block);
  block = tc_resize(ctx, block, count, item_size);
  if (!block) return false;
  memcpy(items, &block, sizeof block);
  *capacity = count;
  return true;
}
