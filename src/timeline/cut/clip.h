// Stands behind the filter, and moves each time that lies outside the span to its edge, in verbatim texts too.
// A slice that never ends stays so.
#pragma once

#include "timeline/consumer.h"

typedef struct {
  int64_t from_ns, to_ns;
  tc_sink next;
  tc_buf text, end_text;
} tc_clip;

// Puts it in front of the plan's sink, once its span and buffers are set.
void tc_clip_attach(tc_clip *clip, tc_replay_plan *plan);
