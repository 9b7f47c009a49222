// The first half of a conversion: reads the input, of any format, into a trace. Then resolve/replay.h takes over.
#pragma once

#include "decode/sequences.h"
#include "job/mode.h"
#include "model/trace.h"

typedef struct tc_loader tc_loader;

// Sees each packet of a Perfetto trace in file order, for what the stores do not keep.
typedef struct {
  void *self;
  // Further interned tables to keep. The `memo` of entries, and a sequence's `extra`, are the loader's.
  uint64_t wanted_tables;
  void (*packet)(void *self, tc_sequences *sequences, tc_sequence *sequence, const tc_packet *packet, tc_time time);
} tc_packet_watcher;

// `wants_events` is false if only kernel events will be written. `watcher` may be NULL.
tc_loader *tc_loader_create(tc_env *env, tc_trace *trace, bool wants_events, const tc_packet_watcher *watcher);
// Returns TC_STEP_DONE once the trace is loaded.
tc_step tc_loader_step(tc_loader *loader);
