// One event of a Trace Event JSON file, with its known members at hand.
#pragma once

#include "base/json_scanner.h"

// clang-format off
#define TC_EVENT_KEYS(X) \
  X(ph) X(ts) X(dur) X(pid) X(tid) X(name) X(cat) X(args) X(id) X(id2) X(scope) X(s) X(bp) X(tts) X(tdur) X(bind_id) \
  X(flow_in) X(flow_out) X(sf) X(esf) X(stack) X(estack) X(cname)
// clang-format on

typedef struct {
  // Strict JSON without white space.
  tc_str text;
  // 0 unless `ph` is a string of one character.
  uint8_t phase;
  // Each is a value for json_value.h, inside `text`. Of a repeated key the last counts.
#define TC_EVENT_MEMBER(key) tc_str key;
  TC_EVENT_KEYS(TC_EVENT_MEMBER)
#undef TC_EVENT_MEMBER
} tc_json_event;

// From an object that has just been scanned with marks.
void tc_json_event_from_scanner(tc_json_event *event, const tc_json_scanner *scanner);
// From the `text` of an earlier event.
void tc_json_event_parse(tc_json_event *event, tc_str text);
