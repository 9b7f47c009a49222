// What the readers of text traces find.
#pragma once

#include "input/json/event.h"
#include "input/systrace/line.h"

enum {
  TC_MAX_JSON_EVENT_BYTES = 64 << 20,
  // Also of a key.
  TC_MAX_JSON_CHILD_BYTES = 1 << 20,
  TC_MAX_LINE_BYTES = 1 << 20,
};

typedef enum {
  // `event`.
  TC_TEXT_EVENT,
  // `text`, `line_kind` and, for an event, `line`. Also for each line of the string systemTraceEvents.
  TC_TEXT_LINE,
  // A top-level member other than those two starts: `key`, and in `text` the first byte of its value.
  TC_TEXT_MEMBER,
  // `text` is the next part of that member's value. Together the parts are strict JSON, even if the file is cut short.
  // The last has `is_last`. One that is a whole child of the value also has it as `key` and `child`.
  TC_TEXT_PART,
  // A fair amount has been read: return TC_STEP_BUSY.
  TC_TEXT_PAUSE,
  // Return TC_STEP_NEED_INPUT.
  TC_TEXT_STARVED,
  // Also when the job has failed.
  TC_TEXT_ENDED,
} tc_text_state;

typedef enum {
  TC_LINE_EVENT,
  // A blank line, a comment, or the banner of atrace or trace-cmd.
  TC_LINE_HEADER,
  // A row of the output of ps, or a heading of it.
  TC_LINE_PROCESS_DUMP,
  // Such as the kernel's note of lost events, or a frame of a stack.
  TC_LINE_OTHER,
} tc_line_kind;

// Its views last until the next item is asked for.
typedef struct {
  // Where an event or a child starts. For a line, in systemTraceEvents, the line of that string.
  tc_location place;
  tc_json_event event;
  tc_str text;
  // Without quotes, but with its escapes.
  tc_str key;
  // Empty for a child past TC_MAX_JSON_CHILD_BYTES, which comes in several parts.
  tc_str child;
  // For a line: false if it is past TC_MAX_LINE_BYTES, and goes on in the next item.
  bool is_last;
  // For a member: broken text or another trace may come before it, so its key may have been met already.
  bool may_repeat;
  tc_line_kind line_kind;
  tc_ftrace_line line;
} tc_text_item;
