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

typedef enum { TC_NOT_HARDWARE, TC_CPU, TC_GPU } tc_hardware;

// The types of the frame timeline's tracks.
#define TC_EXPECTED_FRAMES_TYPE "android_expected_frame_timeline"
#define TC_ACTUAL_FRAMES_TYPE "android_actual_frame_timeline"

typedef struct {
  tc_track_kind kind;
  // Ids in the trace's pool.
  uint32_t name, categories, unit, description;
  // Unless 0, the name for a format that cannot say which CPU or GPU a track is of.
  uint32_t title;
  // Of a track that timeline/patterns.h has made, and else NULL: what kind of data it holds, in Perfetto's word.
  const char *type;
  // It holds what belongs to its thread's process, which was not known when it was made.
  bool awaits_process;
  // The CPU or GPU that it is of.
  tc_hardware hardware;
  uint32_t hardware_number;
  // Each may be TC_NONE. Several tracks of kind THREAD may stand for one thread.
  uint32_t parent, thread, process;

  // The origin that made it.
  uint32_t origin;

  // What its descriptors say.
  bool is_described;
  // It stands for the thread of a sequence or of an event's overrides, and has no descriptor or uuid.
  bool is_implicit;
  bool has_own_stack;
  bool is_sandboxed;
  bool is_incremental;
  // Its uuid has passed to a newer track.
  bool is_replaced;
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
