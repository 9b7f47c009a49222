// The layouts of the records of JSON and systrace input.
#pragma once

#include "input/records.h"

// TC_RECORD_JSON_EVENT is this, and the event's text. Its time is TC_NO_TIME for an event outside time. Without a text
// it is a note, which gives the duration of the begin that has the same time and pair.
typedef struct {
  // Of a complete slice, and of the slice that an end with a pair ends.
  int64_t duration_ns;
  // The track whose `thread` and `process` say where the event is.
  uint32_t owner;
  // What it nests in: its owner, or a hash of its async id.
  uint32_t stack;
  // The number of the begin, also in the end that the file's order gives that. 0 in any other event.
  uint32_t pair;
  uint8_t phase;
  bool has_duration;
  // It has a bind_id.
  bool has_flow;
  // From 'g', 'p' or 't'.
  uint8_t scope;
} tc_json_record;

static inline bool tc_json_phase_begins(uint8_t phase) { return phase == 'B' || phase == 'b' || phase == 'S'; }
static inline bool tc_json_phase_ends(uint8_t phase) { return phase == 'E' || phase == 'e' || phase == 'F'; }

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
  // Of a process, or 0.
  int32_t parent_pid;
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
