// Places the origins of a trace that has been decoded, and moves their records into common lanes: each at its time on
// the timeline, and marked with its origin. A lone origin that need not move keeps its lanes as they are.
#pragma once

#include "timeline/trace.h"

typedef struct {
  tc_trace *trace;
  // The options `source` and `machine`: each a name, a list of names, or NULL.
  const cJSON *sources, *machines;
  enum { TC_JOIN_STARTING, TC_JOIN_MEASURING, TC_JOIN_MOVING, TC_JOIN_FINISHED } stage;
  // The lane that is being read, and whether that has begun.
  uint32_t origin, lane;
  bool is_in_lane;
  // The document lane has the members of an earlier source.
  bool has_members;
  tc_buf scratch;
} tc_join;

tc_join tc_join_make(tc_trace *trace, tc_options *options);
// The caller relieves the spool between steps.
tc_step tc_join_step(tc_join *self);
