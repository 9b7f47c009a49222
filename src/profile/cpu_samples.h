// Counts perf samples by process and stack. A profile's content is a tc_stack_counts.
#pragma once

#include "profile/stacks.h"

typedef struct {
  uint32_t stack;
  uint64_t count;
} tc_stack_count;

typedef TC_VEC(tc_stack_count) tc_stack_counts;

typedef struct tc_cpu_samples tc_cpu_samples;

tc_cpu_samples *tc_cpu_samples_create(tc_stacks *stacks);
void tc_cpu_samples_add(tc_cpu_samples *samples, const tc_sequence *sequence, tc_str perf_sample, tc_time time);
// Warns of what the kernel lost.
void tc_cpu_samples_end(tc_cpu_samples *samples);
