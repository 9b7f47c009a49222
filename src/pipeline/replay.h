// Replays one lane of a loaded trace into a writer.
// The system lane must be replayed first, even without a writer: that fills the trace's identities, which show each
// thread's final name, and ties tracks to threads and processes. Either lane may be replayed again and again.
#pragma once

#include "timeline/trace.h"

typedef struct tc_replay tc_replay;

typedef struct {
  tc_lane lane;
  tc_sink sink;
  // System lane: also turn atrace markers into slices and samples. In the first replay, places lack `pid` and `tid`.
  bool resolves_markers;
  // With that, and not in the first replay: also turn scheduling and CPU frequency into slices and samples.
  bool resolves_cpus;
  // The lane will be replayed again.
  bool is_rehearsal;
  // If not NULL, a step ends when this holds a chunk.
  const tc_buf *output;
  // If not NULL, called once with `sink.self`, just before the first record at or after that time or at the end.
  void (*on_reaching)(void *self, tc_replay *replay);
  int64_t reach_ns;
} tc_replay_plan;

tc_replay *tc_replay_start(tc_trace *trace, const tc_replay_plan *plan);
// Returns TC_STEP_DONE at the end.
tc_step tc_replay_step(tc_replay *replay);
// From 0 to 1.
double tc_replay_progress(const tc_replay *replay);
void tc_replay_destroy(tc_replay *replay);

// Calls `visit` for each slice that has begun and whose `end` has not been given, outermost first.
void tc_replay_each_open(tc_replay *replay, void (*visit)(void *self, tc_slice *slice), void *self);
