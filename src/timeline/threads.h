// Follows threads and processes through time, and notices when an id is reused. It keeps one record for each.
// When the job fails, for lack of memory or past a limit, the functions return record 0.
#pragma once

#include "timeline/trace.h"

// A name replaces one of equal or lower rank.
enum { TC_THREAD_NAME_FTRACE = 1, TC_THREAD_NAME_TREE, TC_THREAD_NAME_CHROME_TYPE, TC_THREAD_NAME_DESCRIPTOR };
enum {
  TC_PROCESS_NAME_START_EVENT,
  TC_PROCESS_NAME_CHROME_TYPE,
  TC_PROCESS_NAME_DESCRIPTOR,
  TC_PROCESS_NAME_RENDERER,
  TC_PROCESS_NAME_KERNEL,
};

enum { TC_RECENT_TIDS = 1 << 11 };

typedef struct {
  int64_t tid;
  uint32_t thread;
  // It holds while this is the tracker's.
  uint32_t era;
} tc_recent_thread;

typedef struct {
  uint32_t thread, process;
} tc_track_owner;

typedef struct {
  tc_trace *trace;
  // The trace's own in the first replay, and `later_ids` after that.
  tc_identities *ids;
  tc_identities later_ids;
  // Set it to the time of each record.
  int64_t now_ns;
  // These hold indexes plus 1.
  tc_map newest_by_tid, newest_by_pair, by_pid;
  // From a process and a tid inside its namespace, to the tid outside.
  tc_map outer_tids;
  // A cache of `newest_by_tid`, by the tid's low bits: nearly every kernel event looks up two or three tids.
  tc_recent_thread recent[TC_RECENT_TIDS];
  // Counts from 1, and rises whenever a process ends, which ends all of its threads, or the machine changes.
  uint32_t era;
  // By track, as far as any has an owner yet.
  TC_VEC(tc_track_owner) owners;
} tc_tracker;

TC_MUST_CHECK bool tc_tracker_init(tc_tracker *tracker, tc_trace *trace);
void tc_tracker_free(tc_tracker *tracker);

TC_INLINE tc_thread *tc_tracker_thread(const tc_tracker *tracker, uint32_t index) {
  return &tracker->ids->threads.items[index];
}
TC_INLINE tc_process *tc_tracker_process(const tc_tracker *tracker, uint32_t index) {
  return &tracker->ids->processes.items[index];
}

// Ids belong to the trace's current machine, so each subkey has that.
static inline uint64_t tc_tracker_subkey(const tc_tracker *tracker, int32_t rest) {
  return (uint64_t)tracker->trace->machine << 40 | (uint32_t)rest;
}

// The newest live thread with the tid, or TC_NONE.
uint32_t tc_tracker_find(tc_tracker *tracker, int64_t tid);
uint32_t tc_tracker_look_up_slowly(tc_tracker *tracker, int64_t tid);

TC_INLINE bool tc_tracker_is_recent(const tc_tracker *tracker, int64_t tid) {
  const tc_recent_thread *recent = &tracker->recent[tid & (TC_RECENT_TIDS - 1)];
  return recent->tid == tid && recent->era == tracker->era;
}

// As tc_tracker_find, but it makes the thread if there is none.
TC_INLINE uint32_t tc_tracker_look_up(tc_tracker *tracker, int64_t tid) {
  return TC_LIKELY(tc_tracker_is_recent(tracker, tid)) ? tracker->recent[tid & (TC_RECENT_TIDS - 1)].thread
                                                       : tc_tracker_look_up_slowly(tracker, tid);
}

// The current process with the pid, or a new one with its main thread.
uint32_t tc_tracker_need(tc_tracker *tracker, int32_t pid);
// The thread with the tid in that process, which may be one whose process was unknown, or a new one.
uint32_t tc_tracker_bind(tc_tracker *tracker, int64_t tid, int32_t pid, bool is_sandboxed);

// A thread that `parent` has just created in its own process.
uint32_t tc_tracker_clone(tc_tracker *tracker, uint32_t parent, int64_t tid);
// A new process that replaces any with the pid. Returns its main thread.
uint32_t tc_tracker_replace_process(tc_tracker *tracker, int32_t pid);
void tc_tracker_end(tc_tracker *tracker, uint32_t thread);
// For a thread whose tid turns out to have been reused, at a time unknown.
void tc_tracker_retire(tc_tracker *tracker, uint32_t thread);

// The kernel's names may be empty, so here TC_NONE stands for no name.
TC_INLINE void tc_tracker_set_comm(tc_tracker *tracker, uint32_t index, uint32_t name, uint8_t rank) {
  tc_thread *thread = tc_tracker_thread(tracker, index);
  if (name == TC_NONE || rank < thread->name_rank) return;
  thread->name = name;
  thread->name_rank = rank;
}

// An empty name changes nothing.
TC_INLINE void tc_tracker_name_thread(tc_tracker *tracker, uint32_t index, uint32_t name, uint8_t rank) {
  if (name) tc_tracker_set_comm(tracker, index, name, rank);
}

// As with threads, only a name from the kernel may be empty, and TC_NONE stands for none of those.
void tc_tracker_name_process(tc_tracker *tracker, uint32_t index, uint32_t name, uint8_t rank);
