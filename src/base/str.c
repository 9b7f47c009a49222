#include "base/str.h"

TC_NOINLINE bool tc_bytes_equal(const uint8_t *a, const uint8_t *b, size_t size) {
  if (size < 8) {
    while (size && a[size - 1] == b[size - 1]) size--;
    return !size;
  }
  for (size_t at = 0; at < size - 8; at += 8) {
    if (tc_load_u64(a + at) != tc_load_u64(b + at)) return false;
  }
  return tc_load_u64(a + size - 8) == tc_load_u64(b + size - 8);
}

size_t tc_str_search(tc_str text, tc_str needle) {
  if (!needle.size) return 0;
  for (size_t at = 0; at + needle.size <= text.size; at++) {
    if (text.data[at] == needle.data[0] && tc_str_starts_with(tc_str_skip(text, at), needle)) return at;
  }
  return text.size;
}

TC_NOINLINE bool tc_str_to_int(tc_str text, int64_t *value) {
  bool is_negative = text.size && text.data[0] == '-';
  if (is_negative || (text.size && text.data[0] == '+')) text = tc_str_skip(text, 1);
  uint64_t magnitude = 0;
  for (size_t at = 0; at < text.size; at++) {
    unsigned digit = text.data[at] - (unsigned)'0';
    if (digit > 9 || magnitude > (uint64_t)INT64_MAX / 10) return false;
    magnitude = magnitude * 10 + digit;
  }
  if (!text.size || magnitude > (uint64_t)INT64_MAX + is_negative) return false;
  *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
  return true;
}

static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15U;
  state = (state ^ (state >> 32)) * 0xd6e8feb86659fd93U;
  return state ^ (state >> 29);
}

uint64_t tc_str_hash(tc_str text, uint64_t seed) {
  uint64_t state = mix(seed, text.size);
  if (text.size < 8) {
    uint64_t word = 0;
    for (size_t at = 0; at < text.size; at++) word = word << 8 | text.data[at];
    return mix(state, word);
  }
  for (size_t at = 0; at < text.size - 8; at += 8) state = mix(state, tc_load_u64(text.data + at));
  return mix(state, tc_load_u64(text.data + text.size - 8));
}
