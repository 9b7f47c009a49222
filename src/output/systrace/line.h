// One line of systrace text that is being written, plain or as the inside of a JSON string.
#pragma once

#include "base/json_text.h"

typedef struct {
  tc_buf *out;
  bool is_json;
  // Where a NUL ended the line, or 0.
  size_t cut_at;
} tc_line;

uint8_t *tc_line_print_special(tc_line *line, uint8_t *at, tc_str text);

// Writes text from the trace at `at`, which is in the line's buffer and has TC_JSON_MAX_EXPANSION bytes for each of
// it. A newline would forge a line, so it becomes a space.
TC_INLINE uint8_t *tc_line_print(tc_line *line, uint8_t *at, tc_str text) {
  return TC_LIKELY(tc_json_plain_length(text) == text.size) ? tc_copy(at, text.data, text.size)
                                                            : tc_line_print_special(line, at, text);
}

void tc_line_put(tc_line *line, tc_str text);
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
