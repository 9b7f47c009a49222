// Turns the items of a text trace into records.
#pragma once

#include "input/json/pairs.h"
#include "input/systrace/process_list.h"
#include "input/text/item.h"
#include "input/text/records.h"
#include "timeline/trace.h"

typedef struct {
  tc_trace *trace;
  bool wants_events;
  // The whole input is JSON, and not systrace text, a page or protobuf that holds some.
  bool is_json_file;
  // Lines are rewritten in the one layout that the legacy viewer reads whatever else the text holds.
  bool rewrites_lines;

  // JSON. The first is keyed by the text of a pid and tid.
  tc_map owner_by_ids, made_up_ids, pid_by_tid;
  tc_json_pairs pairs;
  // The sides on which each clock sync id has been seen.
  tc_map sync_sides;
  bool has_shared_sync;

  // Lines.
  bool has_line_event;
  int64_t last_line_ns;
  tc_process_list process_list;
  tc_buf long_line, payload, line, scratch;
} tc_text_input;

static inline tc_text_input tc_text_input_make(tc_trace *trace, bool wants_events) {
  tc_buf empty = tc_buf_make(trace->ctx);
  return (tc_text_input){trace, wants_events, .long_line = empty, .payload = empty, .line = empty, .scratch = empty};
}

// json/decoder.c
void tc_text_input_add_event(tc_text_input *self, const tc_json_event *event);
// Frees what only decoding needs.
void tc_text_input_finish(tc_text_input *self);
void tc_text_input_add_owner(tc_text_input *self, const tc_owner_record *owner);
enum { TC_SYNC_IN_EVENTS = 1, TC_SYNC_IN_LINES = 2 };
void tc_text_input_note_sync(tc_text_input *self, uint32_t side, tc_str id);

// systrace/decoder.c
void tc_text_input_add_line(tc_text_input *self, const tc_text_item *item);
// A row of the output of ps, which names a process or a thread.
void tc_text_input_add_process_row(tc_text_input *self, tc_str line);
