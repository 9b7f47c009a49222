// Checks one JSON value, in as many pieces as it arrives in, and rewrites it as strict JSON: valid UTF-8, with no
// white space between tokens. It mends raw control bytes in strings, invalid UTF-8, and NaN and Infinity.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

enum { TC_MAX_JSON_DEPTH = 1024, TC_MAX_JSON_NUMBER_BYTES = 1024 };

// Both count from 1. A column is a byte.
typedef struct {
  uint64_t line;
  uint64_t column;
} tc_location;

// How far a text has been read.
typedef struct {
  uint64_t offset;
  uint64_t line;
  uint64_t line_offset;
} tc_position;

static inline tc_location tc_position_location(const tc_position *position) {
  return (tc_location){position->line, position->offset - position->line_offset + 1};
}

typedef struct {
  // NULL if there is none.
  const char *cause;
  tc_location place;
} tc_json_fault;

typedef enum { TC_SCAN_DONE, TC_SCAN_NEEDS_MORE, TC_SCAN_BROKEN } tc_scan_result;

typedef struct {
  // The value is appended here. The caller may take text out between calls, which spoils `marks`.
  tc_buf out;
  // If `wants_marks`: where in `out` each key of the outermost object starts and ends.
  TC_VEC(uint32_t) marks;
  bool wants_marks;
  tc_position *position;
  tc_json_fault error;
  // The first thing that was accepted although JSON forbids it.
  tc_json_fault liberty;
  uint8_t expects;
  uint32_t depth;
  uint8_t closers[TC_MAX_JSON_DEPTH + 1];
} tc_json_scanner;

void tc_json_scanner_start(tc_json_scanner *scanner, bool wants_marks);
// Advances `input` and the position past what it takes. It stops inside no number, escape or character.
tc_scan_result tc_json_scan(tc_json_scanner *scanner, tc_str *input);
// Completes a value that was cut short.
void tc_json_scanner_close(tc_json_scanner *scanner);

TC_INLINE bool tc_is_space(uint8_t byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }
TC_INLINE bool tc_is_digit(uint8_t byte) { return (unsigned)(byte - '0') < 10; }

// The value of a hexadecimal digit, or 16.
TC_INLINE unsigned tc_hex_value(uint8_t byte) {
  unsigned letter = (byte | 0x20U) - 'a';
  return tc_is_digit(byte) ? byte - (unsigned)'0' : letter < 6 ? letter + 10 : 16;
}

// The first quote, backslash, control byte or non-ASCII byte, or `end`.
TC_INLINE const uint8_t *tc_json_skip_plain(const uint8_t *at, const uint8_t *end) {
  typedef int8_t byte_lanes __attribute__((vector_size(16)));
  for (; end - at >= 16; at += 16) {
    byte_lanes bytes;
    memcpy(&bytes, at, sizeof bytes);
    byte_lanes lanes = (bytes < 0x20) | (bytes == '"') | (bytes == '\\');
#ifdef __wasm_simd128__
    unsigned mask = __builtin_wasm_bitmask_i8x16(lanes);
    if (mask) return at + __builtin_ctz(mask);
#else
    typedef uint64_t word_lanes __attribute__((vector_size(16)));
    word_lanes special = (word_lanes)lanes;
    if (special[0]) return at + __builtin_ctzll(special[0]) / 8;
    if (special[1]) return at + 8 + __builtin_ctzll(special[1]) / 8;
#endif
  }
  while (at < end && (int8_t)*at >= 0x20 && *at != '"' && *at != '\\') at++;
  return at;
}
