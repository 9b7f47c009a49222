// Checks one JSON value, in as many pieces as it arrives in, and rewrites it as strict JSON: valid UTF-8, with no
// white space between tokens. It mends raw control bytes in strings, invalid UTF-8, and NaN and Infinity.
#pragma once

#include "base/buffer.h"
#include "base/position.h"
#include "base/vector.h"
#include "base/words.h"

enum { TC_MAX_JSON_DEPTH = 1024, TC_MAX_JSON_NUMBER_BYTES = 1024 };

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
  // The rules are those of tc_json_copy, and all of the text comes at once.
  bool is_embedded;
  tc_position *position;
  tc_json_fault error;
  // The first thing that was accepted although JSON forbids it.
  tc_json_fault liberty;
  // How many characters that were not UTF-8, and numbers that were not finite, this value had.
  uint64_t invalid_characters, non_finite_numbers;
  uint8_t expects;
  uint32_t depth;
  uint8_t closers[TC_MAX_JSON_DEPTH + 1];
} tc_json_scanner;

void tc_json_scanner_start(tc_json_scanner *scanner, bool wants_marks);
// Advances `input` and the position past what it takes. It stops inside no number, escape or character.
tc_scan_result tc_json_scan(tc_json_scanner *scanner, tc_str *input);
// If it broke at a backslash in a string, this takes the backslash as a character, and the scan can go on.
bool tc_json_scanner_keep_backslash(tc_json_scanner *scanner, tc_str *input);
// Completes a value that was cut short.
void tc_json_scanner_close(tc_json_scanner *scanner);

// The length of the valid escape that starts `text`, or 0.
size_t tc_json_escape_length(tc_str text);
