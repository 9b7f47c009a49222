// The first half of a conversion: reads the input, of any format, into a trace. Then pipeline/replay.h takes over.
#pragma once

#include "input/decoder.h"

typedef struct tc_loader tc_loader;

// `wants_events` is false if only kernel events will be written. `watcher` may be NULL.
tc_loader *tc_loader_create(tc_env *env, tc_trace *trace, bool wants_events, const tc_packet_watcher *watcher);
// Returns TC_STEP_DONE once the trace is loaded.
tc_step tc_loader_step(tc_loader *loader);
