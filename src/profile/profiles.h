// Finds the profiles in a trace's packets: heap dumps, CPU samples and Java heap graphs.
// Add each packet, and call tc_profiles_work until it is done before the next one enters its sequence; then do the same
// with tc_profiles_finish. Memory follows the distinct stacks and the objects of open graphs.
#pragma once

#include "profile/cpu_samples.h"
#include "profile/heap_dumps.h"
#include "profile/java_heaps.h"

typedef struct {
  tc_catalog catalog;
  tc_stacks stacks;
  // Of tc_class_frame.
  tc_pool class_frames;
  tc_change_log changes;
  tc_sequences *sequences;
  tc_heap_dumps *heap_dumps;
  tc_cpu_samples *cpu_samples;
  tc_java_heaps *java_heaps;
  bool has_ended, is_finished;
} tc_profiles;

// `sequences` must keep TC_PROFILE_TABLES, whose memos are used here. Without a filter, profiles are only listed.
tc_profiles *tc_profiles_create(tc_ctx *ctx, tc_sequences *sequences, const tc_profile_filter *filter);
void tc_profiles_add(tc_profiles *profiles, const tc_sequence *sequence, const tc_packet *packet, tc_time time);
// TC_STEP_DONE, or a step for the mode to return.
tc_step tc_profiles_work(tc_profiles *profiles);
tc_step tc_profiles_finish(tc_profiles *profiles);

// An array of what tc_catalog_describe gives. The caller owns it.
cJSON *tc_profiles_describe_all(const tc_profiles *profiles);
