// Reads atrace markers, and the vendor events that act like them.
#pragma once

#include "base/buffer.h"
#include "timeline/events.h"

typedef struct {
  // One of B E I C S F G H N.
  char kind;
  // 0 if it has none.
  int32_t pid;
  tc_str name;
  // Of G, H and N.
  tc_str track;
  // The value of a C, or the cookie.
  int64_t value;
} tc_marker;

// False if the event is no marker, or not a well-formed one.
TC_MUST_CHECK bool tc_marker_parse(const tc_kernel_event *event, tc_marker *marker);
// For a marker in a driver's layout that no viewer reads, the text that atrace would write, in `room`. Else empty.
tc_str tc_driver_marker_text(tc_buf *room, const tc_kernel_event *event);
// Whether its counter or track belongs to no process.
bool tc_marker_is_global(const tc_marker *marker);
