// Reads a job's whole input for its profiles: heap dumps, CPU samples and Java heap graphs. Memory follows the distinct
// stacks and the objects of open graphs.
#pragma once

#include "input/perfetto/unconverted.h"
#include "profile/cpu_samples.h"
#include "profile/heap_dumps.h"
#include "profile/java_heaps.h"

// Sees each packet after the profiles have. `sequence` is NULL for a packet that is compressed or must be ignored.
typedef void tc_profiles_watcher(void *self, const tc_packet *packet, tc_sequence *sequence, tc_time time);

typedef struct {
  tc_env *env;
  tc_profiles_watcher *watcher;
  void *watcher_self;
  tc_packets *packets;
  tc_catalog catalog;
  tc_stacks stacks;
  // Of tc_class_frame.
  tc_pool class_frames;
  tc_change_log changes;
  tc_sequences *sequences;
  tc_heap_dumps *heap_dumps;
  tc_cpu_samples *cpu_samples;
  tc_java_heaps *java_heaps;
  uint64_t payload_bytes;
  bool has_input_ended, is_finished;
  tc_unconverted unconverted;
} tc_profiles;

// Without a filter, profiles are only listed. The watcher may be NULL; it must leave the memos of TC_PROFILE_TABLES
// alone.
tc_profiles *tc_profiles_create(tc_env *env, const tc_profile_filter *filter, tc_profiles_watcher *watcher, void *self);
// TC_STEP_DONE once the catalog is finished.
tc_step tc_profiles_step(tc_profiles *profiles);

// In place of tc_profiles_step, for a caller that frames the packets itself and reports their damage. It cannot pause
// between packets, so the filter's `memory_bytes` must be SIZE_MAX. Returns the packet's sequence, or NULL.
const tc_sequence *tc_profiles_add_packet(tc_profiles *profiles, const tc_packet *packet);
// Call it now and then, and after the last packet until it returns false. Then the catalog may be finished.
bool tc_profiles_catch_up(tc_profiles *profiles, bool has_input_ended);

// Adds "profiles" to the report: an array of what tc_catalog_describe gives.
void tc_profiles_report(const tc_profiles *profiles);
