#include "timeline/threads.h"

#include "base/limits.h"

// A tid with more live threads than this, in as many processes, is the made-up one of Chrome's pid overrides.
enum { MAX_SEARCHED_THREADS = 16 };

static bool has_room(tc_tracker *tracker, uint32_t count) {
  return count < TC_MAX_THREADS ||
         tc_fail(tracker->trace->ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d threads or processes",
                 TC_MAX_THREADS);
}

static bool is_live(const tc_tracker *tracker, uint32_t index) {
  const tc_thread *thread = tc_tracker_thread(tracker, index);
  return !thread->has_ended && (thread->process == TC_NONE || !tc_tracker_process(tracker, thread->process)->has_ended);
}

static uint32_t add_thread(tc_tracker *tracker, int64_t tid, int32_t sandbox) {
  tc_ctx *ctx = tracker->trace->ctx;
  uint32_t index = tracker->ids->threads.count;
  uint32_t *newest = has_room(tracker, index) ? tc_map_entry(ctx, &tracker->newest_by_tid, (uint64_t)tid,
                                                             tc_tracker_subkey(tracker, sandbox))
                                              : NULL;
  if (!newest) return 0;
  tc_thread thread = {.tid = tid,
                      .process = TC_NONE,
                      .machine = tracker->trace->machine,
                      .start_ns = TC_NO_TIME,
                      .end_ns = TC_NO_TIME,
                      .sandbox = sandbox,
                      .track = TC_NONE,
                      .older = *newest - 1,
                      .successor = TC_NONE,
                      .linked = index,
                      .first_seen_ns = tracker->now_ns};
  if (!TC_VEC_PUSH(ctx, &tracker->ids->threads, thread)) return 0;
  *newest = index + 1;
  tracker->recent[tid & (TC_RECENT_TIDS - 1)].era = 0;
  return index;
}

static uint32_t add_process(tc_tracker *tracker, int32_t pid) {
  tc_ctx *ctx = tracker->trace->ctx;
  uint32_t index = tracker->ids->processes.count;
  tc_process process = {.pid = pid,
                        .parent = TC_NONE,
                        .machine = tracker->trace->machine,
                        .start_ns = TC_NO_TIME,
                        .end_ns = TC_NO_TIME,
                        .replaced_ns = INT64_MAX,
                        .track = TC_NONE};
  if (!has_room(tracker, index) || !TC_VEC_PUSH(ctx, &tracker->ids->processes, process)) return 0;
  tc_map_set(ctx, &tracker->by_pid, (uint32_t)pid, tc_tracker_subkey(tracker, 0), index + 1);
  return index;
}

static uint64_t pair_subkey(const tc_tracker *tracker, int32_t pid, int32_t sandbox) {
  return tc_tracker_subkey(tracker, pid) << 1 | (sandbox != 0);
}

static void succeed(tc_tracker *tracker, tc_thread *old, uint32_t index) {
  old->successor = index;
  tc_thread *thread = tc_tracker_thread(tracker, index);
  thread->first_seen_ns = TC_MIN(thread->first_seen_ns, tc_tracker_process(tracker, old->process)->replaced_ns);
}

// Gives the process to the thread, and to all that are linked with it.
static void join(tc_tracker *tracker, uint32_t index, uint32_t process) {
  while (tc_tracker_thread(tracker, index)->process == TC_NONE) {
    tc_thread *thread = tc_tracker_thread(tracker, index);
    thread->process = process;
    uint64_t subkey = pair_subkey(tracker, tc_tracker_process(tracker, process)->pid, thread->sandbox);
    uint32_t *newest = tc_map_entry(tracker->trace->ctx, &tracker->newest_by_pair, (uint64_t)thread->tid, subkey);
    if (newest && *newest <= index) {
      if (*newest) succeed(tracker, tc_tracker_thread(tracker, *newest - 1), index);
      *newest = index + 1;
    }
    index = thread->linked;
  }
}

bool tc_tracker_init(tc_tracker *tracker, tc_trace *trace) {
  memset(tracker, 0, sizeof *tracker);
  tracker->trace = trace;
  tracker->era = 1;
  tracker->ids = trace->has_identities ? &tracker->later_ids : &trace->identities;
  add_process(tracker, 0);
  add_thread(tracker, 0, 0);
  if (tc_failed(trace->ctx)) return false;
  join(tracker, 0, 0);
  tc_tracker_name_thread(tracker, 0, tc_trace_intern(trace, TC_STR("swapper")), UINT8_MAX);
  return true;
}

void tc_tracker_free(tc_tracker *tracker) {
  tc_ctx *ctx = tracker->trace->ctx;
  TC_VEC_FREE(ctx, &tracker->later_ids.threads);
  TC_VEC_FREE(ctx, &tracker->later_ids.processes);
  TC_VEC_FREE(ctx, &tracker->owners);
  tc_map_free(ctx, &tracker->newest_by_tid);
  tc_map_free(ctx, &tracker->newest_by_pair);
  tc_map_free(ctx, &tracker->by_pid);
  tc_map_free(ctx, &tracker->outer_tids);
}

static uint32_t newest_live(tc_tracker *tracker, int64_t tid, int32_t sandbox) {
  uint32_t newest = tc_map_get(&tracker->newest_by_tid, (uint64_t)tid, tc_tracker_subkey(tracker, sandbox)) - 1,
           index = newest;
  while (index != TC_NONE && !is_live(tracker, index)) index = tc_tracker_thread(tracker, index)->older;
  // No thread comes back to life, so those passed over need not be met again.
  if (index != newest)
    tc_map_set(tracker->trace->ctx, &tracker->newest_by_tid, (uint64_t)tid, tc_tracker_subkey(tracker, sandbox),
               index + 1);
  return index;
}

uint32_t tc_tracker_find(tc_tracker *tracker, int64_t tid) {
  return tc_tracker_is_recent(tracker, tid) ? tc_tracker_look_up(tracker, tid) : newest_live(tracker, tid, 0);
}

uint32_t tc_tracker_look_up_slowly(tc_tracker *tracker, int64_t tid) {
  uint32_t index = tc_tracker_find(tracker, tid);
  if (index == TC_NONE) index = add_thread(tracker, tid, 0);
  tracker->recent[tid & (TC_RECENT_TIDS - 1)] = (tc_recent_thread){tid, index, tracker->era};
  return index;
}

static uint32_t bind_to(tc_tracker *tracker, int64_t tid, uint32_t process, int32_t sandbox) {
  uint32_t index = sandbox ? newest_live(tracker, tid, sandbox) : tc_tracker_find(tracker, tid);
  for (int searched = 0; index != TC_NONE; index = tc_tracker_thread(tracker, index)->older) {
    uint32_t current = tc_tracker_thread(tracker, index)->process;
    if ((current == TC_NONE || current == process) && is_live(tracker, index)) break;
    if (++searched < MAX_SEARCHED_THREADS) continue;
    index = tc_map_get(&tracker->newest_by_pair, (uint64_t)tid,
                       pair_subkey(tracker, tc_tracker_process(tracker, process)->pid, sandbox)) -
            1;
    if (index != TC_NONE && !is_live(tracker, index)) index = TC_NONE;
    break;
  }
  if (index == TC_NONE) index = add_thread(tracker, tid, sandbox);
  join(tracker, index, process);
  return index;
}

uint32_t tc_tracker_need(tc_tracker *tracker, int32_t pid) {
  uint32_t known = tc_map_get(&tracker->by_pid, (uint32_t)pid, tc_tracker_subkey(tracker, 0));
  if (known && !tc_tracker_process(tracker, known - 1)->has_ended) return known - 1;
  uint32_t process = add_process(tracker, pid);
  if (process) bind_to(tracker, pid, process, 0);
  return process;
}

uint32_t tc_tracker_bind(tc_tracker *tracker, int64_t tid, int32_t pid, bool is_sandboxed) {
  return bind_to(tracker, tid, tc_tracker_need(tracker, pid), is_sandboxed ? pid : 0);
}

uint32_t tc_tracker_clone(tc_tracker *tracker, uint32_t parent, int64_t tid) {
  uint32_t index = add_thread(tracker, tid, 0);
  tc_thread *creator = tc_tracker_thread(tracker, parent);
  if (creator->process != TC_NONE) {
    join(tracker, index, creator->process);
  } else if (index) {
    tc_tracker_thread(tracker, index)->linked = creator->linked;
    creator->linked = index;
  }
  return index;
}

void tc_tracker_retire(tc_tracker *tracker, uint32_t index) {
  tc_thread *thread = tc_tracker_thread(tracker, index);
  thread->has_ended = true;
  tracker->recent[thread->tid & (TC_RECENT_TIDS - 1)].era = 0;
}

uint32_t tc_tracker_replace_process(tc_tracker *tracker, int32_t pid) {
  if (!pid) return 0;
  uint32_t known = tc_map_get(&tracker->by_pid, (uint32_t)pid, tc_tracker_subkey(tracker, 0));
  if (known) {
    tc_tracker_process(tracker, known - 1)->has_ended = true;
    tracker->era++;
    tc_tracker_process(tracker, known - 1)->replaced_ns = tracker->now_ns;
  }
  for (uint32_t index; !tc_failed(tracker->trace->ctx) && (index = tc_tracker_find(tracker, pid)) != TC_NONE;) {
    tc_tracker_retire(tracker, index);
  }
  return tc_tracker_bind(tracker, pid, pid, false);
}

void tc_tracker_end(tc_tracker *tracker, uint32_t index) {
  if (!index) return;
  tc_thread *thread = tc_tracker_thread(tracker, index);
  tc_tracker_retire(tracker, index);
  thread->end_ns = tracker->now_ns;
  if (thread->process == TC_NONE || !thread->process) return;
  tc_process *process = tc_tracker_process(tracker, thread->process);
  if (process->pid != thread->tid) return;
  process->has_ended = true;
  tracker->era++;
  process->end_ns = tracker->now_ns;
}

void tc_tracker_name_process(tc_tracker *tracker, uint32_t index, uint32_t name, uint8_t rank) {
  tc_process *process = tc_tracker_process(tracker, index);
  if (name == (rank == TC_PROCESS_NAME_KERNEL ? TC_NONE : 0) || rank < process->name_rank) return;
  process->has_name = true;
  process->name = name;
  process->name_rank = rank;
}
