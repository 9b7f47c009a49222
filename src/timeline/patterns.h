// Tracks that the trace does not describe, but whose data implies them, such as each process's memory.
#pragma once

#include "timeline/trackers.h"

// What a track belongs to, and so what its `owner` is the number of.
typedef enum {
  // The owner only keeps tracks of one name apart.
  TC_OF_TRACE,
  TC_OF_PROCESS,
  TC_OF_THREAD,
  // The owner is a thread. The track is that of its process, or its own while that is unknown.
  TC_OF_THREADS_PROCESS,
  TC_OF_CPU,
  TC_OF_GPU,
} tc_track_scope;

// A constant that stands for a family of tracks. Patterns that give one name and owner give one track.
typedef struct {
  // In the name and the title, % stands for the label and # for the owner.
  const char *name;
  // As in tc_track. The unit and the title may be NULL.
  const char *type, *unit;
  tc_track_scope scope;
  // 0 for a counter.
  tc_track_kind kind;
  const char *title;
} tc_track_pattern;

// Those that several kinds of data share.
extern const tc_track_pattern tc_cpu_frequency, tc_gpu_frequency, tc_gpu_memory, tc_process_gpu_memory;

// Made if it is new. TC_NONE when the job has failed, and for a thread or process that is TC_NONE.
uint32_t tc_pattern_track(tc_trace *trace, const tc_track_pattern *pattern, tc_str label, uint32_t owner);
// Gives such a track the name that the trace turns out to have for it.
void tc_rename_track(tc_trace *trace, uint32_t track, const char *name, tc_str label);
// Once the trace has its identities: the track that takes the place of one that `awaits_process`. It may be the same.
uint32_t tc_settled_track(tc_trace *trace, uint32_t track);

// Of the events on a track.
tc_place tc_track_place(const tc_trace *trace, uint32_t track);
// Hands a value to the sink. It does nothing for the track TC_NONE.
void tc_give_sample(tc_trackers *trackers, uint32_t track, int64_t ts_ns, double value);
