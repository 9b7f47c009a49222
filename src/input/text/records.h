// The layouts of the records of JSON and systrace input.
#pragma once

#include "input/records.h"

// Where a member's value lies in an event's text.
typedef struct {
  uint32_t start, size;
} tc_span;

// TC_RECORD_JSON_EVENT is this, and the event's text. Its time is TC_NO_TIME for an event outside time.
typedef struct {
  int64_t duration_ns;
  // The track whose `thread` and `process` say where the event is.
  uint32_t owner;
  uint8_t phase;
  bool has_duration;
  // It has members other than those here that bear on its meaning, so the interpreter parses it again.
  bool has_more;
  // From 'g', 'p' or 't'.
  uint8_t scope;
  tc_span name, category, args, thread_time, thread_duration;
} tc_json_record;

// The first byte of a TC_RECORD_TEXT_LINE.
typedef enum {
  // tc_line_record, a tc_switch_record or a payload, and the line
  TC_TEXT_RECORD_SWITCH,
  TC_TEXT_RECORD_EVENT,
  // A line that is no event. It has the time of the event before it.
  TC_TEXT_RECORD_NOTE,
  // tc_owner_record
  TC_TEXT_RECORD_OWNER,
} tc_text_record_kind;

typedef struct {
  int32_t tid, tgid;
  // Ids in the trace's pool.
  uint32_t comm, name;
  uint32_t cpu, number, payload_bytes;
} tc_line_record;

// A thread or a process, and what is known of it.
typedef struct {
  int64_t tid;
  int32_t pid, sort_index;
  // Or TC_NONE.
  uint32_t track;
  // Ids in the trace's pool, or 0.
  uint32_t name, labels;
  bool is_thread, has_sort_index;
  // Another process has the tid too.
  bool is_sandboxed;
  // It only names the thread with the tid, if there is one.
  bool lacks_pid;
} tc_owner_record;
