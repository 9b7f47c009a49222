// Characters, words and lines of plain text.
#pragma once

#include "base/str.h"

TC_INLINE bool tc_is_space(uint8_t byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }
TC_INLINE bool tc_is_digit(uint8_t byte) { return (unsigned)(byte - '0') < 10; }
// Whether the byte goes on with a UTF-8 character that an earlier byte started.
TC_INLINE bool tc_is_continuation(uint8_t byte) { return (byte & 0xc0) == 0x80; }

// The value of a hexadecimal digit, or 16.
TC_INLINE unsigned tc_hex_value(uint8_t byte) {
  unsigned letter = (byte | 0x20U) - 'a';
  return tc_is_digit(byte) ? byte - (unsigned)'0' : letter < 6 ? letter + 10 : 16;
}

// How many decimal digits start `text`.
TC_INLINE size_t tc_count_digits(tc_str text) {
  size_t count = 0;
  while (count < text.size && tc_is_digit(text.data[count])) count++;
  return count;
}

// The same for long runs: the end of the digits at `at`.
TC_INLINE const uint8_t *tc_skip_digits(const uint8_t *at, const uint8_t *end) {
  for (; end - at >= 8; at += 8) {
    // Digits become 0 to 9. Adding 0x76 sets the top bit of any byte above that.
    uint64_t digits = tc_load_u64(at) ^ 0x3030303030303030U;
    uint64_t others = ((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U;
    if (others) return at + __builtin_ctzll(others) / 8;
  }
  return at + tc_count_digits(tc_str_between(at, end));
}

static inline bool tc_contains(tc_str text, tc_str word) { return tc_str_search(text, word) < text.size; }

// These two shorten `text` if it has that start or end, and say whether it had.
static inline bool tc_take_prefix(tc_str *text, tc_str prefix) {
  bool is_there = tc_str_starts_with(*text, prefix);
  if (is_there) *text = tc_str_skip(*text, prefix.size);
  return is_there;
}

static inline bool tc_drop_suffix(tc_str *text, tc_str suffix) {
  bool is_there = tc_str_ends_with(*text, suffix);
  if (is_there) text->size -= suffix.size;
  return is_there;
}

// `prefix` is in lower case.
bool tc_starts_with_any_case(tc_str text, tc_str prefix);
// The index of the first newline, or of the last `byte`. The size if there is none.
size_t tc_find_newline(tc_str text);
size_t tc_find_last(tc_str text, uint8_t byte);
// Without white space at the start, at the end, and at both.
tc_str tc_trim_start(tc_str text);
tc_str tc_trim_end(tc_str text);
static inline tc_str tc_trim(tc_str text) { return tc_trim_end(tc_trim_start(text)); }
// Takes the next run of anything but white space off `rest`.
tc_str tc_take_word(tc_str *rest);
// Whether `word` is one of `words`, which have a space between them.
bool tc_is_among(tc_str word, const char *words);
