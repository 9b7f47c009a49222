// Compiled for size.
// Applies a ProcessTree: the kernel's list of processes and threads.
#include "cold.pb-c.h"
#include "input/perfetto/kinds.h"
#include "wire/cold.h"

// The parent of all kernel threads.
enum { KTHREADD_PID = 2 };

// A kernel worker's name ends with the job that it happens to be doing.
static tc_str without_kworker_job(tc_str name) {
  if (!tc_str_starts_with(name, TC_STR("kworker/"))) return name;
  return tc_str_first(name, TC_MIN(tc_str_find(name, '-'), tc_str_find(name, '+')));
}

static uint32_t joined_cmdline(tc_trace *trace, const Tc__Cold__ProcessTree__Process *listed, bool is_kernel_thread) {
  tc_buf joined = tc_buf_make(trace->ctx);
  for (size_t index = 0; index < listed->n_cmdline; index++) {
    if (index) tc_buf_put_byte(&joined, ' ');
    tc_buf_put(&joined, tc_cold_bytes(listed->cmdline[index]));
  }
  uint32_t id =
      tc_trace_intern(trace, is_kernel_thread ? without_kworker_job(tc_buf_view(&joined)) : tc_buf_view(&joined));
  tc_buf_free(&joined);
  return id;
}

static void apply_process(tc_tracker *tracker, const Tc__Cold__ProcessTree__Process *listed) {
  tc_trace *trace = tracker->trace;
  bool is_kernel_thread = listed->ppid == KTHREADD_PID;
  tc_str name = tc_cold_bytes(listed->cmdline[0]);
  if (listed->n_cmdline == 1) name = tc_str_first(name, tc_str_find(name, ' '));
  if (is_kernel_thread) name = without_kworker_job(name);
  uint32_t parent = tc_tracker_need(tracker, listed->ppid), index = tc_tracker_need(tracker, listed->pid);
  tc_tracker_name_process(tracker, index, tc_trace_intern(trace, name), TC_PROCESS_NAME_KERNEL);
  tc_process *process = tc_tracker_process(tracker, index);
  process->cmdline = joined_cmdline(trace, listed, is_kernel_thread);
  if (process->parent == TC_NONE) process->parent = parent;
  if (listed->n_nspid) process->inner_pid = listed->nspid[listed->n_nspid - 1];
  if (listed->has_uid) {
    process->has_uid = true;
    process->uid = listed->uid;
  }
  if (listed->cmdline_is_comm) {
    tc_tracker_name_thread(tracker, tc_tracker_look_up(tracker, listed->pid), process->cmdline, TC_THREAD_NAME_TREE);
  }
}

void tc_interpret_process_tree(tc_trackers *trackers, int64_t ts_ns, tc_str process_tree) {
  (void)ts_ns;
  tc_tracker *tracker = &trackers->threads;
  tc_ctx *ctx = tracker->trace->ctx;
  tc_arena arena = {0};
  tc_map kernel_pids = {0};
  const Tc__Cold__ProcessTree *tree = tc_cold_unpack(ctx, &arena, &tc__cold__process_tree__descriptor, process_tree);
  for (size_t index = 0; tree && index < tree->n_processes; index++) {
    const Tc__Cold__ProcessTree__Process *listed = tree->processes[index];
    if (!listed->n_cmdline) continue;
    apply_process(tracker, listed);
    if (listed->ppid == KTHREADD_PID) tc_map_set(ctx, &kernel_pids, (uint32_t)listed->pid, 0, true);
  }
  for (size_t index = 0; tree && index < tree->n_threads; index++) {
    const Tc__Cold__ProcessTree__Thread *listed = tree->threads[index];
    tc_str name = tc_cold_bytes(listed->name);
    if (listed->tid == listed->tgid && tc_map_get(&kernel_pids, (uint32_t)listed->tgid, 0))
      name = without_kworker_job(name);
    uint32_t thread = tc_tracker_bind(tracker, listed->tid, listed->tgid, false);
    if (listed->has_name)
      tc_tracker_set_comm(tracker, thread, tc_trace_intern(tracker->trace, name), TC_THREAD_NAME_TREE);
    if (!listed->n_nstid) continue;
    tc_map_set(ctx, &tracker->outer_tids, (uint64_t)listed->nstid[listed->n_nstid - 1],
               tc_tracker_subkey(tracker, listed->tgid), (uint32_t)listed->tid);
  }
  tc_map_free(ctx, &kernel_pids);
  tc_arena_free(ctx, &arena);
}
