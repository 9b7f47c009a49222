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
// How many bytes must follow an event for it to be taken in place.
enum { TC_JSON_EVENT_SLACK_BYTES = 32 };
// From the object that starts `text`, if it is strict JSON without white space already, and has a phase. Most files
// have only such events, and this takes them where they lie. It may also refuse one, which the scanner then reads.
TC_MUST_CHECK bool tc_json_event_in_place(tc_json_event *event, tc_str text);
// From the `text` of an earlier event.
void tc_json_event_parse(tc_json_event *event, tc_str text);

// Numbers and strings that spell them, in hex too, give their value. Any other id gives a hash.
uint64_t tc_json_read_id(tc_str value);
