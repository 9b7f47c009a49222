// Tracks: the rows that slices and counters lie on. They are numbered from 0, which is the default track.
#pragma once

#include "timeline/identity.h"

typedef enum {
  TC_TRACK_DEFAULT,
  TC_TRACK_THREAD,
  TC_TRACK_PROCESS,
  TC_TRACK_CHILD,
  TC_TRACK_COUNTER,
  TC_TRACK_STATE,
} tc_track_kind;

// The counters that each CPU or GPU has one of.
typedef enum { TC_NOT_HARDWARE, TC_CPU_FREQUENCY, TC_CPU_IDLE, TC_GPU_FREQUENCY } tc_hardware_counter;

typedef struct {
  tc_track_kind kind;
  // Ids in the trace's pool.
  uint32_t name, categories, unit, description;
  // Such a track has no name, but the number of its CPU or GPU.
  tc_hardware_counter hardware;
  uint32_t hardware_number;
  // Each may be TC_NONE. Several tracks of kind THREAD may stand for one thread.
  uint32_t parent, thread, process;

  // What its descriptors say.
  bool is_described;
  // It stands for the thread of a sequence or of an event's overrides, and has no descriptor or uuid.
  bool is_implicit;
  bool has_own_stack;
  bool is_sandboxed;
  bool is_incremental;
  // Its ancestors form a loop or are too many.
  bool is_broken;
  enum { TC_COUNTS_OTHER, TC_COUNTS_THREAD_TIME, TC_COUNTS_INSTRUCTIONS } counts;
  int64_t multiplier;
  int32_t pid, trusted_pid;
  int64_t tid;
  // INT64_MAX if no event uses it.
  int64_t first_use_ns;
  int64_t last_use_ns;
} tc_track;
