// Reads V8's CPU profiles: a Profile event, and then ProfileChunk events with the same id in that process, each with
// the new nodes of a call tree and samples of them. It keeps the nodes.
#pragma once

#include "profile/cpu_samples.h"

typedef struct {
  // It is a Profile, which is recorded on the thread that is sampled. Chunks come from the sampler's own thread.
  bool is_start;
  uint32_t pid;
  int64_t tid;
  uint64_t id;
  int64_t ts_ns;
  // Strict JSON without white space.
  tc_str args;
} tc_v8_event;

typedef struct tc_v8 tc_v8;

tc_v8 *tc_v8_create(tc_stacks *stacks, tc_cpu_sample_taker *take, void *taker);
// In time order.
void tc_v8_add(tc_v8 *v8, const tc_v8_event *event);
