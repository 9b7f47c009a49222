// The outline of a Trace Event JSON file: its events, and its other top-level members in parts. It keeps one event or
// one part. What is broken is repaired or skipped, with one warning at the end; the job fails only if nothing is left.
#pragma once

#include "input/json/search.h"
#include "input/text/item.h"

typedef struct {
  uint8_t closer;
  uint8_t expects;
  bool has_children;
} tc_json_level;

typedef struct {
  uint64_t repaired, skipped;
  tc_json_fault first;
  // The reader is searching for a place to go on.
  bool is_lost;
  // It searches an event that the end of the file cut short, which is a fault only if it has swallowed others.
  tc_json_fault doubt;
  tc_json_search search;
  // The offset of the latest fault, the furthest offset reached, and how many bytes have been read a second time.
  uint64_t fault_offset, reached_offset, reread_bytes;
} tc_json_damage;

typedef struct {
  tc_ctx *ctx;
  tc_json_scanner scanner;
  // The file itself, and the list or object that is open inside it.
  tc_json_level levels[3];
  uint32_t depth;
  // What the scanner is reading, if anything, and where that started. A child starts at its key.
  uint8_t task;
  tc_position task_start;
  tc_location child_place;
  // The bytes at the start of the input that the scanner has read. They stay there, since a fault needs them again.
  size_t held;
  tc_scan_result result;
  bool has_given_part;
  // The value is read as it comes, and never a second time.
  bool is_streamed;
  // Of the child that is being read.
  size_t value_start;
  tc_buf key, repaired;
  bool is_in_events;
  // The last item was an event that was taken in place.
  bool follows_clean_event;
  bool is_array_form;
  // The events have no bracket before them, and so need no commas between them.
  bool is_bare;
  bool is_trace;
  // There has been an event or a system trace.
  bool has_content;
  bool is_cut;
  tc_json_damage damage;
  // How much of the scanner's text the last item took.
  size_t given;
  bool keeps_empty_events;
  // Nothing in the text fails the job.
  bool survives_faults;
} tc_json_reader;

// Also restarts one that has ended. `reader` must be zeroed at first, and `position` must outlive it.
void tc_json_reader_start(tc_json_reader *reader, tc_ctx *ctx, tc_position *position);
// Advances `input` past what it takes; the next call must be given the rest again. It finds no lines, and never pauses.
tc_text_state tc_json_reader_next(tc_json_reader *reader, tc_str *input, bool is_last, tc_text_item *item);
void tc_json_reader_free(tc_json_reader *reader);
