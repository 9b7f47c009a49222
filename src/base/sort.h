// A stable sort by whole-number keys. It compares nothing, so its time does not depend on the order of the input.
#pragma once

#include "base/str.h"

typedef struct {
  uint64_t key;
  union {
    const uint8_t *pointer;
    uint32_t index;
  };
} tc_sort_item;

// No key is above `max_key`, and a lower one is faster. `spare` has room for as many items. Returns `items` or `spare`,
// whichever holds the result.
tc_sort_item *tc_sort(tc_sort_item *items, tc_sort_item *spare, uint32_t count, uint64_t max_key);
