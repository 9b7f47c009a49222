// The callstacks of track events, interned or spelt out, and of Chrome's stack sampler. The timeline's decoder knows
// the track and time of each, and says so before the packet comes here for its stacks.
#pragma once

#include "profile/cpu_samples.h"

typedef struct {
  uint32_t track;
  tc_time time;
  // Only a sample of Chrome's has an iid here.
  bool is_chrome_sample;
  uint64_t callstack_iid;
} tc_placed_event;

// Set the first three and zero the rest.
typedef struct {
  tc_stacks *stacks;
  tc_cpu_sample_taker *take;
  void *taker;
  // Of the packet that comes next.
  TC_VEC(tc_placed_event) events;
} tc_event_stacks;

// `sequence` is NULL if the packet must be ignored.
void tc_event_stacks_add_packet(tc_event_stacks *self, const tc_sequence *sequence, const tc_packet *packet);
