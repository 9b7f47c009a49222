// What the interpreters of one replay tell the meaning of their records to. The trackers pass it on to the sink.
#pragma once

#include "timeline/consumer.h"
#include "timeline/flows.h"
#include "timeline/threads.h"

// The subkeys of `memos`.
enum { TC_MEMO_MEMORY_OWNER, TC_MEMO_LATEST_FRAME, TC_MEMO_REPEATED_FRAME };

typedef struct {
  // The second is kept from the thread's waking until it runs.
  tc_thread_state present, woken_from;
} tc_thread_states;

typedef struct {
  tc_trace *trace;
  tc_sink sink;
  tc_wants wants;
  // Only in the system lane. In the other, the trace's identities are final.
  tc_tracker threads;
  tc_slices slices;
  tc_flows *flows;
  // By thread: see timeline/states.h.
  TC_VEC(tc_thread_states) states;
  // NULL until needed: see input/kernel/binder.h.
  struct tc_binder *binder;
  // For any interpreter that has a number to remember during the replay.
  tc_map memos;
  // For any interpreter, during one record.
  tc_buf scratch, args;
  // What a kernel event's `driver_marker` lies in.
  tc_buf marker_text;
} tc_trackers;
