// Growing arrays of any type. A zeroed one is empty. Pointers to items last until it next grows.
#pragma once

#include "base/context.h"

#define TC_VEC(type)   \
  struct {             \
    type *items;       \
    uint32_t count;    \
    uint32_t capacity; \
  }

// `items` is the address of the items pointer.
TC_MUST_CHECK bool tc_vec_grow(tc_ctx *ctx, void *items, uint32_t *capacity, uint64_t needed, size_t item_size);

// Makes room for `needed` items in all. False when out of memory.
// NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers
#define TC_VEC_RESERVE(ctx, vec, needed) \
  ((needed) <= (vec)->capacity || tc_vec_grow(ctx, &(vec)->items, &(vec)->capacity, needed, sizeof *(vec)->items))
// NOLINTEND(bugprone-sizeof-expression)

// Appends a value. False when out of memory, which the context records.
#define TC_VEC_PUSH(ctx, vec, ...)                                      \
  tc_vec_pushed(TC_VEC_RESERVE(ctx, vec, (uint64_t)(vec)->count + 1) && \
                ((vec)->items[(vec)->count] = (__VA_ARGS__), ++(vec)->count))

// Loops with `item` pointing to each in turn. An empty array may be null, to which C allows no offset, not even 0.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `type` is a type
#define TC_VEC_EACH(type, item, vec) for (type *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define TC_VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

#define TC_VEC_FREE(ctx, vec) (tc_free(ctx, (vec)->items), (void)memset(vec, 0, sizeof *(vec)))

// Lets a caller leave a failed push to the context's sticky error without an unused-value warning.
TC_INLINE bool tc_vec_pushed(bool has_pushed) { return has_pushed; }
