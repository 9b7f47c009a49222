// Reads perf samples, and counts CPU samples of any kind by process and stack. A profile's content is a
// tc_stack_counts.
#pragma once

#include "profile/stacks.h"

typedef struct {
  tc_profile_kind kind;
  uint32_t stack;
  uint32_t pid;
  int64_t tid;
  tc_time time;
  // Only a track event may have one.
  double weight;
  // A track of the timeline, in place of the ids, for the samples of Chrome's sampler and of track events.
  uint32_t track;
} tc_cpu_sample;

// The thread of a sample in a profile of several processes. The names are strings.
typedef struct {
  uint32_t pid;
  int64_t tid;
  uint32_t process_name, thread_name;
} tc_sample_owner;

typedef struct {
  uint32_t stack;
  // May be NULL.
  const tc_sample_owner *owner;
  uint64_t count;
  double weight;
} tc_stack_count;

typedef TC_VEC(tc_stack_count) tc_stack_counts;

typedef struct tc_cpu_samples tc_cpu_samples;
typedef void tc_cpu_sample_taker(void *self, const tc_cpu_sample *sample);

tc_cpu_samples *tc_cpu_samples_create(tc_stacks *stacks);
// From now on, perf samples go to `take` and are not counted.
void tc_cpu_samples_divert(tc_cpu_samples *samples, tc_cpu_sample_taker *take, void *self);
void tc_cpu_samples_add(tc_cpu_samples *samples, const tc_sequence *sequence, tc_str perf_sample, tc_time time);
// Counts what two fields of a PerfSample say was lost.
void tc_count_lost_samples(tc_ctx *ctx, uint64_t kernel_records_lost, uint64_t sample_skipped_reason);
// Warns of what the kernel lost.
void tc_cpu_samples_end(tc_cpu_samples *samples);

// Puts the sample's profile in the catalog, which must not be finished, but does not count the sample.
tc_stack_counts *tc_cpu_samples_list(tc_cpu_samples *samples, const tc_cpu_sample *sample);
// Lists and counts it. Samples with different owners are counted apart; an owner must never move.
void tc_cpu_samples_count(tc_cpu_samples *samples, const tc_cpu_sample *sample, const tc_sample_owner *owner);
