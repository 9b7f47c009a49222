#include "base/words.h"

#include <ctype.h>

bool tc_starts_with_any_case(tc_str text, tc_str prefix) {
  size_t same = 0;
  while (same < TC_MIN(text.size, prefix.size) && tolower(text.data[same]) == prefix.data[same]) same++;
  return same == prefix.size;
}

size_t tc_find_newline(tc_str text) {
  size_t at = 0;
  for (; text.size - at >= 8; at += 8) {
    // A newline becomes a zero byte, which is the first to borrow when 1 is taken from each.
    uint64_t word = tc_load_u64(text.data + at) ^ 0x0a0a0a0a0a0a0a0aU;
    uint64_t zeros = (word - 0x0101010101010101U) & ~word & 0x8080808080808080U;
    if (zeros) return at + (size_t)__builtin_ctzll(zeros) / 8;
  }
  return at + tc_str_find(tc_str_skip(text, at), '\n');
}

size_t tc_find_last(tc_str text, uint8_t byte) {
  for (size_t at = text.size; at--;) {
    if (text.data[at] == byte) return at;
  }
  return text.size;
}

tc_str tc_trim_start(tc_str text) {
  size_t count = 0;
  while (count < text.size && tc_is_space(text.data[count])) count++;
  return tc_str_skip(text, count);
}

tc_str tc_trim_end(tc_str text) {
  while (text.size && tc_is_space(text.data[text.size - 1])) text.size--;
  return text;
}

tc_str tc_take_word(tc_str *rest) {
  tc_str word = tc_trim_start(*rest);
  size_t size = 0;
  while (size < word.size && !tc_is_space(word.data[size])) size++;
  *rest = tc_str_skip(word, size);
  return tc_str_first(word, size);
}

bool tc_is_among(tc_str word, const char *words) {
  for (tc_str rest = tc_str_of(words); rest.size;) {
    if (tc_str_equals(tc_str_split(&rest, ' '), word)) return true;
  }
  return false;
}
