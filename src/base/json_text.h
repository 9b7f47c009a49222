// Bytes and numbers as strict JSON in valid UTF-8, whatever they hold.
#pragma once

#include "base/buffer.h"

// The most that one byte can become: \u001f.
enum { TC_JSON_MAX_EXPANSION = 6 };

// The length of the valid UTF-8 sequence at the start of `text`, or 0. `text` must not be empty.
size_t tc_utf8_length(tc_str text);

typedef int8_t tc_byte_lanes __attribute__((vector_size(16)));
typedef uint64_t tc_word_lanes __attribute__((vector_size(16)));

// How many of these 16 bytes come before the first quote, backslash, control byte or non-ASCII byte.
TC_INLINE unsigned tc_json_plain_lanes(tc_byte_lanes bytes) {
  tc_byte_lanes special = (bytes < 0x20) | (bytes == '"') | (bytes == '\\');
#ifdef __wasm_simd128__
  return (unsigned)__builtin_ctz(__builtin_wasm_bitmask_i8x16(special) | 1 << 16);
#else
  tc_word_lanes halves = (tc_word_lanes)special;
  if (halves[0]) return (unsigned)__builtin_ctzll(halves[0]) / 8;
  return halves[1] ? 8 + (unsigned)__builtin_ctzll(halves[1]) / 8 : 16;
#endif
}

// The first such byte, or `end`.
TC_INLINE const uint8_t *tc_json_skip_plain(const uint8_t *at, const uint8_t *end) {
  for (; end - at >= 16; at += 16) {
    tc_byte_lanes bytes;
    memcpy(&bytes, at, sizeof bytes);
    unsigned plain = tc_json_plain_lanes(bytes);
    if (plain < 16) return at + plain;
  }
  while (at < end && *at >= 0x20 && *at < 0x80 && *at != '"' && *at != '\\') at++;
  return at;
}

// How many leading bytes are ASCII that a JSON string holds as it is.
size_t tc_json_plain_length(tc_str text);

size_t tc_json_measure_room(tc_str text);

// Enough bytes for the escaped text. Only a huge one is looked at, so that it does not reserve six times its size.
TC_INLINE size_t tc_json_room(tc_str text) {
  return TC_LIKELY(text.size < 1 << 16) ? text.size * TC_JSON_MAX_EXPANSION : tc_json_measure_room(text);
}

// The inside of a string, with invalid UTF-8 as U+FFFD. `at` needs tc_json_room bytes.
uint8_t *tc_json_print_escaped(uint8_t *at, tc_str text);
void tc_json_put_escaped(tc_buf *out, tc_str text);
// The same, in quotes.
void tc_json_put_string(tc_buf *out, tc_str text);

// Numbers that JSON lacks become the strings "NaN", "Infinity" and "-Infinity".
void tc_json_put_double(tc_buf *out, double value);
