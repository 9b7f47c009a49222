#include "base/sort.h"

// Below this, clearing the counters of a radix sort costs more than moving items does.
enum { MIN_RADIX_ITEMS = 48 };
// The counters of one digit stay in the fastest cache.
enum { MAX_DIGIT_BITS = 10 };

static void sort_by_insertion(tc_sort_item *items, uint32_t count) {
  for (uint32_t index = 1; index < count; index++) {
    tc_sort_item item = items[index];
    uint32_t hole = index;
    for (; hole && items[hole - 1].key > item.key; hole--) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

static void sort_by_digit(const tc_sort_item *from, tc_sort_item *to, uint32_t count, unsigned shift, unsigned bits) {
  const uint32_t mask = (1U << bits) - 1;
  uint32_t places[1 << MAX_DIGIT_BITS];
  memset(places, 0, sizeof *places << bits);
  for (uint32_t index = 0; index < count; index++) places[(uint32_t)(from[index].key >> shift) & mask]++;
  for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
    uint32_t size = places[digit];
    places[digit] = start;
    start += size;
  }
  for (uint32_t index = 0; index < count; index++)
    to[places[(uint32_t)(from[index].key >> shift) & mask]++] = from[index];
}

tc_sort_item *tc_sort(tc_sort_item *items, tc_sort_item *spare, uint32_t count, uint64_t max_key) {
  if (count < MIN_RADIX_ITEMS || !max_key) {
    sort_by_insertion(items, count);
    return items;
  }
  unsigned key_bits = 64 - (unsigned)__builtin_clzll(max_key);
  unsigned passes = (key_bits + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS, digit_bits = (key_bits + passes - 1) / passes;
  for (unsigned shift = 0; shift < key_bits; shift += digit_bits) {
    sort_by_digit(items, spare, count, shift, digit_bits);
    tc_sort_item *sorted = spare;
    spare = items;
    items = sorted;
  }
  return items;
}
