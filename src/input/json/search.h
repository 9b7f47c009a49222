// Looks through broken JSON for a place at which reading can go on. Quotes cannot be trusted there, so it goes by the
// shape of the next few bytes, and by a count of brackets.
#pragma once

#include "base/position.h"

// How far ahead a decision about a few tokens looks.
enum { TC_JSON_PEEK_BYTES = 256 };

typedef struct {
  // The fault lies in the trace's outermost object, so further members may follow.
  bool is_in_object;
  // Of the member's value that has the fault: its closing bracket, and how many of that kind are open. 0 if none is.
  uint8_t closer;
  uint64_t open;
  bool is_in_events;
  // The last byte passed that is not white space, and whether a line has started since.
  uint8_t previous;
  bool is_at_line_start;
  // The object at hand has been tried, and is no event.
  bool has_tried;
} tc_json_search;

typedef enum {
  // More input is needed, or there is none.
  TC_FOUND_NOTHING,
  // The start of an object, which may be an event.
  TC_FOUND_OBJECT,
  // The key of a top-level member.
  TC_FOUND_MEMBER,
} tc_json_find;

// Advances `input` and `position` up to what it finds.
tc_json_find tc_json_search_next(tc_json_search *search, tc_str *input, bool is_last, tc_position *position);

typedef enum { TC_OPENS_TRACE, TC_OPENS_EVENT, TC_OPENS_OTHER } tc_json_opening;

// What the object or array that starts `text` is. An object that shows nothing before `text` ends is taken for a
// trace. It adds the bytes that it has read to `read_bytes`.
tc_json_opening tc_json_opening_of(tc_str text, uint64_t *read_bytes);
