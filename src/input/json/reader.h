// The outline of a Trace Event JSON file: its events, and its other top-level members in parts. It keeps one event or
// one part. Broken JSON fails the job; JSON cut short ends with a warning.
#pragma once

#include "input/text/item.h"

typedef struct {
  uint8_t closer;
  uint8_t expects;
  bool has_children;
} tc_json_level;

typedef struct {
  tc_ctx *ctx;
  tc_json_scanner scanner;
  // The file itself, and the list or object that is open inside it.
  tc_json_level levels[3];
  uint32_t depth;
  // What the scanner is reading, if anything, and where that started.
  uint8_t task;
  tc_location task_place;
  bool has_given_part;
  // Of the child that is being read.
  size_t value_start;
  tc_buf key;
  bool is_in_events;
  bool is_array_form;
  bool is_trace;
  bool is_cut;
  // How much of the scanner's text the last item took.
  size_t given;
  bool keeps_empty_events;
  // Broken JSON ends the text with a warning, and not the job.
  bool survives_faults;
} tc_json_reader;

// Also restarts one that has ended. `reader` must be zeroed at first, and `position` must outlive it.
void tc_json_reader_start(tc_json_reader *reader, tc_ctx *ctx, tc_position *position);
// Advances `input` past what it takes. It finds no lines, and never pauses.
tc_text_state tc_json_reader_next(tc_json_reader *reader, tc_str *input, bool is_last, tc_text_item *item);
