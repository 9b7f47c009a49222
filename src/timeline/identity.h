// Threads and processes. A tid or pid can stand for several of these records over time. Both kinds are numbered from
// 0, which is the idle thread and its process, and the numbers are the same in every replay.
// Names are ids in the trace's pool, 0 for none.
#pragma once

#include "base/map.h"
#include "base/vector.h"

#define TC_NONE UINT32_MAX
#define TC_NO_TIME INT64_MIN

typedef struct {
  int64_t tid;
  uint32_t process;  // Or TC_NONE
  uint32_t machine;
  uint32_t name;
  // Of its fork and exit, or TC_NO_TIME.
  int64_t start_ns, end_ns;
  bool has_sort_index;
  int32_t sort_index;

  // Above 0 if it has a name, which may be empty.
  uint8_t name_rank;

  // The tracker's own.
  bool has_ended;
  // Its pid if the tid is unique only within the process, else 0.
  int32_t sandbox;
  // The track that describes it, or TC_NONE.
  uint32_t track;
  // The next older thread with its tid, the next newer one with its tid and pid, and the next in its ring of threads
  // that are known to share a process.
  uint32_t older, successor, linked;
  // From then on, its tid and pid stand for it and not for the one before.
  int64_t first_seen_ns;
} tc_thread;

typedef struct {
  int32_t pid;
  uint32_t parent;  // Or TC_NONE
  uint32_t machine;
  // Where there are several machines: a pid that no other machine has, and a name that says which it is. Else 0.
  int32_t alias_pid;
  uint32_t label;
  bool has_name;
  uint32_t name;
  uint32_t cmdline;
  // Joined by commas.
  uint32_t labels;
  bool has_uid;
  int32_t uid;
  int64_t start_ns, end_ns;
  bool has_sort_index;
  int32_t sort_index;

  // The tracker's own.
  uint8_t name_rank;
  bool has_ended;
  // When a newer process took its pid, if one has.
  int64_t replaced_ns;
  // Its pid in its innermost namespace, or 0.
  int32_t inner_pid;
  uint32_t track;
} tc_process;

// For an output that has no machines.
static inline int32_t tc_shown_pid(const tc_process *process) {
  return process->alias_pid ? process->alias_pid : process->pid;
}
static inline uint32_t tc_shown_name(const tc_process *process) {
  return process->label ? process->label : process->name;
}

typedef struct {
  TC_VEC(tc_thread) threads;
  TC_VEC(tc_process) processes;
} tc_identities;
