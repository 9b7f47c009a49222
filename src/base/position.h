// Places in a text, for messages.
#pragma once

#include "base/str.h"

// Both count from 1. A column is a byte.
typedef struct {
  uint64_t line, column;
} tc_location;

// How far a text has been read.
typedef struct {
  uint64_t offset, line, line_offset;
} tc_position;

static inline tc_location tc_position_location(const tc_position *position) {
  return (tc_location){position->line, position->offset - position->line_offset + 1};
}

// Advances both `position` and `input`.
TC_INLINE void tc_position_take(tc_position *position, tc_str *input, size_t size) {
  *input = tc_str_skip(*input, size);
  position->offset += size;
}

// The next line starts `ahead` bytes past the position.
TC_INLINE void tc_position_start_line(tc_position *position, size_t ahead) {
  position->line++;
  position->line_offset = position->offset + ahead;
}

// As tc_position_take, for text that may hold newlines.
static inline void tc_position_take_lines(tc_position *position, tc_str *input, size_t size) {
  for (size_t at = 0; at < size; at++) {
    if (input->data[at] == '\n') tc_position_start_line(position, at + 1);
  }
  tc_position_take(position, input, size);
}
