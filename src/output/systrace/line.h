// One line of systrace text that is being written, plain or as the inside of a JSON string.
#pragma once

#include "base/numbers.h"
#include "base/plain_copy.h"

typedef struct {
  tc_buf *out;
  bool is_json;
  // Where a NUL ended the line, or 0.
  size_t cut_at;
} tc_line;

uint8_t *tc_line_print_special(tc_line *line, uint8_t *at, tc_str text);

// Writes text from the trace at `at`, which is in the line's buffer and has TC_JSON_MAX_EXPANSION bytes for each of
// it. LF, CR and ESC become spaces.
TC_INLINE uint8_t *tc_line_print(tc_line *line, uint8_t *at, tc_str text) {
  return TC_LIKELY(tc_copy_if_plain(at, text)) ? at + text.size : tc_line_print_special(line, at, text);
}

void tc_line_put(tc_line *line, tc_str text);
// Notes that a NUL has ended the line at this place in its buffer.
TC_INLINE void tc_line_cut_at(tc_line *line, const uint8_t *at) {
  if (!line->cut_at) line->cut_at = (size_t)(at - line->out->data);
}

// Leaves out whatever followed a NUL.
void tc_line_apply_cut(tc_line *line);

TC_INLINE void tc_line_end(tc_line *line) {
  if (TC_UNLIKELY(line->cut_at)) tc_line_apply_cut(line);
  if (line->is_json) {
    TC_BUF_PUT(line->out, "\\n");
  } else {
    tc_buf_put_byte(line->out, '\n');
  }
}
