// A TrackEvent.LegacyEvent, which the decoder and the interpreter both read.
#pragma once

#include "timeline/events.h"

typedef struct {
  char phase;
  uint64_t name_iid;
  bool has_pid, has_tid;
  int32_t pid, tid;
  bool has_duration, has_thread_duration, has_instruction_delta;
  int64_t duration_ns, thread_duration_ns, instruction_delta;
  tc_json_id_kind id_kind;
  uint64_t id;
  tc_str id_scope;
  bool uses_async_tts, has_bind_id, binds_to_enclosing;
  uint64_t bind_id;
  // The numbers of FlowDirection and InstantEventScope.
  uint32_t flow_direction, instant_scope;
} tc_legacy_event;

void tc_legacy_event_parse(tc_str bytes, tc_legacy_event *legacy);

// Negative, as no valid time is, if the result does not fit.
static inline int64_t tc_microseconds_to_ns(uint64_t us) {
  return (int64_t)us > INT64_MAX / 1000 || (int64_t)us < INT64_MIN / 1000 ? INT64_MIN : (int64_t)us * 1000;
}
