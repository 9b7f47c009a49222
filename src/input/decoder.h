// A decoder turns one input format into records, in file order. pipeline/load.c has the table of them.
#pragma once

#include "input/perfetto/sequences.h"
#include "job/env.h"
#include "timeline/trace.h"

// Sees each packet of a Perfetto trace in file order, for what the stores do not keep.
typedef struct {
  void *self;
  void (*packet)(void *self, tc_clocks *clocks, const tc_packet *packet, tc_time time);
  // May be NULL. Before a packet, it hears where and when its track event lies, or each of its stack samples.
  void (*event)(void *self, uint32_t track, tc_time time, const uint64_t *sample_callstack_iid);
} tc_packet_watcher;

typedef struct {
  tc_input *input;
  tc_trace *trace;
  bool wants_events;
  // May be empty.
  tc_packet_watcher watcher;
  // For its tasks. May be NULL.
  tc_env *env;
} tc_decoder_setup;

typedef struct {
  // The input is open. NULL only when the job has failed.
  void *(*create)(const tc_decoder_setup *setup);
  // Returns TC_STEP_BUSY after a few milliseconds, and as soon as the trace's spool is full; TC_STEP_NEED_INPUT; or
  // TC_STEP_DONE.
  tc_step (*step)(void *self);
} tc_decoder;

extern const tc_decoder tc_decoder_perfetto, tc_decoder_text;
