// Replays one lane of a loaded trace: hands each record, in time order, to the interpreter of its kind.
// The system lane must be replayed first, even without a sink: that fills the trace's identities, which show each
// thread's final name, and ties tracks to threads and processes. Either lane may be replayed again and again.
#pragma once

#include "timeline/consumer.h"

typedef struct tc_replay tc_replay;

// A step ends early when `output` holds a chunk. With `is_rehearsal` the lane will be replayed again.
tc_replay *tc_replay_start(tc_trace *trace, const tc_replay_plan *plan, const tc_buf *output, bool is_rehearsal);
// Returns TC_STEP_DONE at the end.
tc_step tc_replay_step(tc_replay *replay);
// From 0 to 1.
double tc_replay_progress(const tc_replay *replay);
void tc_replay_destroy(tc_replay *replay);
