// Cuts systrace text into lines, and tells what each is. A zeroed reader is at the start of a text.
#pragma once

#include "input/text/item.h"

typedef struct {
  // The text is the JavaScript string of an old systrace page.
  bool is_quoted;
  bool has_quote_ended;
  bool is_in_process_dump;
  bool is_in_long_line;
  // The start of the input that is known to hold no newline.
  size_t searched;
  uint64_t event_count;
} tc_line_reader;

// Advances `input` and `position` past the line. Returns TC_TEXT_LINE, TC_TEXT_STARVED or TC_TEXT_ENDED.
tc_text_state tc_line_reader_next(tc_line_reader *reader, tc_str *input, bool is_last, tc_position *position,
                                  tc_text_item *item);
