// Compiled for size.
// Applies a ProcessTree: the kernel's list of processes and threads. It has thousands of entries even in a small trace,
// and each replay reads it, so it is not left to protobuf-c.
#include "fields.h"
#include "input/perfetto/kinds.h"
#include "wire/cold.h"
#include "wire/flat.h"

#define PROCESS(name) fields[PB_ProcessTree_Process_##name]
#define THREAD(name) fields[PB_ProcessTree_Thread_##name]

// The parent of all kernel threads.
enum { KTHREADD_PID = 2 };

// A kernel worker's name ends with the job that it happens to be doing.
static tc_str without_kworker_job(tc_str name) {
  if (!tc_str_starts_with(name, TC_STR("kworker/"))) return name;
  return tc_str_first(name, TC_MIN(tc_str_find(name, '-'), tc_str_find(name, '+')));
}

// Of a thread's or a process's ids in its namespaces, the innermost comes last. False if it has none.
static bool read_inner_id(const tc_field *ids, int32_t *id) {
  bool has_id = false;
  tc_values values = tc_values_of(ids, TC_WIRE_VARINT);
  for (uint64_t value; ids->number && tc_values_next(&values, &value); has_id = true) *id = (int32_t)value;
  return has_id;
}

// Leaves the whole command line in `joined`, and returns the name of the program.
static tc_str read_cmdline(tc_buf *joined, tc_str listed) {
  tc_str program = {0};
  uint32_t word_count = 0;
  joined->size = 0;
  TC_EACH_FIELD(word, listed) {
    if (word.number != PB_ProcessTree_Process_cmdline) continue;
    if (word_count++) {
      tc_buf_put_byte(joined, ' ');
    } else {
      program = word.bytes;
    }
    tc_buf_put(joined, word.bytes);
  }
  return word_count == 1 ? tc_str_first(program, tc_str_find(program, ' ')) : program;
}

// These two return false for an entry that is malformed.
static bool apply_process(tc_trackers *trackers, tc_str listed, tc_map *kernel_pids) {
  tc_tracker *tracker = &trackers->threads;
  tc_trace *trace = tracker->trace;
  tc_field fields[PB_ProcessTree_Process_cmdline_is_comm + 1];
  if (!tc_read_flat(listed, fields, TC_COUNT_OF(fields))) return false;
  if (PROCESS(pid).type != TC_WIRE_VARINT || PROCESS(ppid).type != TC_WIRE_VARINT) return false;
  if (!PROCESS(cmdline).number) return true;
  int32_t pid = (int32_t)PROCESS(pid).value, ppid = (int32_t)PROCESS(ppid).value;
  tc_str name = read_cmdline(&trackers->scratch, listed), cmdline = tc_buf_view(&trackers->scratch);
  if (ppid == KTHREADD_PID) {
    name = without_kworker_job(name);
    cmdline = without_kworker_job(cmdline);
    tc_map_set(trace->ctx, kernel_pids, (uint32_t)pid, 0, true);
  }
  uint32_t parent = tc_tracker_need(tracker, ppid), index = tc_tracker_need(tracker, pid);
  tc_tracker_name_process(tracker, index, tc_trace_intern(trace, name), TC_PROCESS_NAME_KERNEL);
  tc_process *process = tc_tracker_process(tracker, index);
  process->cmdline = tc_trace_intern(trace, cmdline);
  if (process->parent == TC_NONE) process->parent = parent;
  read_inner_id(&PROCESS(nspid), &process->inner_pid);
  if (PROCESS(uid).number) {
    process->has_uid = true;
    process->uid = (int32_t)PROCESS(uid).value;
  }
  if (PROCESS(cmdline_is_comm).value)
    tc_tracker_name_thread(tracker, tc_tracker_look_up(tracker, pid), process->cmdline, TC_THREAD_NAME_TREE);
  return true;
}

static bool apply_thread(tc_tracker *tracker, tc_str listed, const tc_map *kernel_pids) {
  tc_field fields[PB_ProcessTree_Thread_nstid + 1];
  if (!tc_read_flat(listed, fields, TC_COUNT_OF(fields))) return false;
  if (THREAD(tid).type != TC_WIRE_VARINT || THREAD(tgid).type != TC_WIRE_VARINT) return false;
  int32_t tid = (int32_t)THREAD(tid).value, tgid = (int32_t)THREAD(tgid).value, inner_tid;
  tc_str name = THREAD(name).bytes;
  if (tid == tgid && tc_map_get(kernel_pids, (uint32_t)tgid, 0)) name = without_kworker_job(name);
  uint32_t thread = tc_tracker_bind(tracker, tid, tgid, false);
  if (THREAD(name).number)
    tc_tracker_set_comm(tracker, thread, tc_trace_intern(tracker->trace, name), TC_THREAD_NAME_TREE);
  if (read_inner_id(&THREAD(nstid), &inner_tid)) {
    tc_map_set(tracker->trace->ctx, &tracker->outer_tids, (uint64_t)inner_tid, tc_tracker_subkey(tracker, tgid),
               (uint32_t)tid);
  }
  return true;
}

void tc_interpret_process_tree(tc_trackers *trackers, int64_t ts_ns, tc_str process_tree) {
  (void)ts_ns;
  tc_ctx *ctx = trackers->trace->ctx;
  tc_map kernel_pids = {0};
  bool is_sound = true;
  tc_cursor cursor = tc_cursor_over(process_tree);
  for (tc_field entry; tc_cursor_next_cold(&cursor, &entry);) {
    if (entry.number != PB_ProcessTree_processes) continue;
    is_sound &= entry.type == TC_WIRE_BYTES && apply_process(trackers, entry.bytes, &kernel_pids);
  }
  TC_EACH_FIELD(entry, process_tree) {
    if (entry.number != PB_ProcessTree_threads) continue;
    is_sound &= entry.type == TC_WIRE_BYTES && apply_thread(&trackers->threads, entry.bytes, &kernel_pids);
  }
  if (!is_sound || !tc_cursor_is_done(&cursor)) tc_count(ctx, &tc_malformed_message);
  tc_map_free(ctx, &kernel_pids);
}
