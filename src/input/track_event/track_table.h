// Fills the trace's table of tracks: from descriptors, and from the uuids and threads that events mention.
#pragma once

#include "input/perfetto/clocks.h"
#include "timeline/trace.h"

typedef struct {
  tc_trace *trace;
  // Those before this one are other sources'.
  uint32_t first_track;
  // How often a uuid has passed to a new track.
  uint32_t replacements;
  tc_map by_uuid;
  tc_map by_thread;
} tc_track_table;

typedef struct {
  int32_t pid, trusted_pid;
  int64_t tid;
  bool is_sandboxed;
} tc_thread_ids;

// Reads a ThreadDescriptor, and the ChromeThreadDescriptor beside it, which may be empty.
tc_thread_ids tc_thread_ids_of(tc_str thread, tc_str chrome_thread, int32_t trusted_pid);

// These return the index of the track, made if it is new; the default track, 0, when the job has failed.
uint32_t tc_track_of_uuid(tc_track_table *table, uint64_t uuid);
uint32_t tc_track_of_thread(tc_track_table *table, tc_thread_ids ids);

// Returns the described track, or 0 for a descriptor that must be ignored.
uint32_t tc_track_describe(tc_track_table *table, tc_str descriptor, int32_t trusted_pid, tc_time time);
// Takes an old `process_descriptor` or `thread_descriptor` packet. `number` is the like field of TrackDescriptor.
void tc_track_describe_old(tc_track_table *table, uint32_t number, tc_str descriptor, tc_time time);

// Once the input has ended: checks ancestry, and records when each track is first used.
void tc_track_table_finish(tc_track_table *table);
