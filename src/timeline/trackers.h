// What the interpreters of one replay tell the meaning of their records to. The trackers pass it on to the sink.
#pragma once

#include "timeline/consumer.h"
#include "timeline/flows.h"
#include "timeline/threads.h"

typedef struct {
  tc_trace *trace;
  tc_sink sink;
  tc_wants wants;
  // Only in the system lane. In the other, the trace's identities are final.
  tc_tracker threads;
  tc_slices slices;
  tc_flows *flows;
  // For any interpreter, during one record.
  tc_buf scratch, args;
  // What a kernel event's `driver_marker` lies in.
  tc_buf marker_text;
} tc_trackers;
