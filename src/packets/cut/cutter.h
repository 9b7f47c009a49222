// Cuts a Perfetto trace to a selection, or splits that into pieces, each of which is a trace of its own.
// It reads the input once. The outline keeps the packets, the divider makes items of them, and one sweep through those
// in time order writes all pieces. Memory follows the threads, tracks, counters and open slices.
#pragma once

#include "input/unwrap/input.h"
#include "job/env.h"
#include "packets/packer.h"
#include "timeline/trace.h"

enum { TC_MAX_PIECES = 100000 };

// With neither of these there is one piece, which is the job's output. Otherwise each is a file: {name}.
typedef struct {
  int64_t every_ns;
  uint64_t max_bytes;
} tc_split;

typedef struct tc_cutter tc_cutter;

// Reads `input` into the empty `trace`, and takes the options of a selection. `packer` writes to the job's output.
tc_cutter *tc_cutter_create(tc_env *env, tc_input *input, tc_trace *trace, tc_packer *packer, tc_split split);
tc_step tc_cutter_step(tc_cutter *cutter);
