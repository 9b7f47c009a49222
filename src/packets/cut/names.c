// Compiled for size.
#include "packets/cut/names.h"

#include "fields.h"
#include "timeline/threads.h"
#include "wire/encode.h"

// Readers take the first part for the name, and cut it at a space if there is no other.
static void put_command_line(const tc_trace *trace, const tc_process *process, tc_buf *tree) {
  tc_str name = tc_trace_string(trace, process->name), line = tc_trace_string(trace, process->cmdline);
  bool has_arguments = line.size > name.size && tc_str_starts_with(line, name) && line.data[name.size] == ' ';
  tc_put_bytes_field(tree, PB_ProcessTree_Process_cmdline, name);
  if (has_arguments || tc_str_find(name, ' ') < name.size) {
    tc_put_bytes_field(tree, PB_ProcessTree_Process_cmdline,
                       has_arguments ? tc_str_skip(line, name.size + 1) : TC_STR(""));
  }
}

static void put_process(tc_names *names, uint32_t index, tc_buf *tree) {
  const tc_process *process = tc_outline_process(names->outline, index);
  names->process_pieces[index] = names->piece;
  if (!process->name || !process->pid) return;
  tc_nested entry = tc_put_open(tree, PB_ProcessTree_processes);
  tc_put_varint_field(tree, PB_ProcessTree_Process_pid, (uint32_t)process->pid);
  if (process->parent != TC_NONE) {
    tc_put_varint_field(tree, PB_ProcessTree_Process_ppid,
                        (uint32_t)tc_outline_process(names->outline, process->parent)->pid);
  }
  put_command_line(names->outline->trace, process, tree);
  if (process->has_uid) tc_put_varint_field(tree, PB_ProcessTree_Process_uid, (uint32_t)process->uid);
  tc_put_close(tree, entry);
}

void tc_names_start(tc_names *names, uint32_t piece, int64_t start_ns, tc_buf *tree) {
  const tc_outline *outline = names->outline;
  const tc_identities *ids = &outline->trace->identities;
  if (!names->piece) {
    names->thread_pieces = tc_alloc(outline->ctx, ids->threads.count, sizeof(uint32_t));
    names->process_pieces = tc_alloc(outline->ctx, ids->processes.count, sizeof(uint32_t));
  }
  names->piece = piece;
  for (uint32_t index = 0; index < ids->processes.count && !tc_failed(outline->ctx); index++) {
    const tc_process *process = &ids->processes.items[index];
    // A process that only its descriptor names gets that, if it is used.
    if (process->name_rank != TC_PROCESS_NAME_KERNEL || !tc_selects_process(&outline->selection, index)) continue;
    bool is_alive = process->start_ns < start_ns || process->start_ns == TC_NO_TIME;
    is_alive &= tc_process_end_ns(process) >= start_ns;
    if (is_alive && tc_id_index_find(&outline->processes, process->pid, start_ns) == index)
      put_process(names, index, tree);
  }
}

void tc_names_add(tc_names *names, uint32_t index, bool is_again, tc_buf *tree) {
  const tc_thread *thread = tc_outline_thread(names->outline, index);
  names->thread_pieces[index] = names->piece;
  if (thread->process == TC_NONE || !thread->tid) return;
  int32_t pid = tc_outline_process(names->outline, thread->process)->pid;
  if (names->process_pieces[thread->process] != names->piece || (is_again && thread->tid == pid)) {
    put_process(names, thread->process, tree);
  }
  tc_nested entry = tc_put_open(tree, PB_ProcessTree_threads);
  tc_put_varint_field(tree, PB_ProcessTree_Thread_tid, (uint32_t)thread->tid);
  if (thread->name)
    tc_put_bytes_field(tree, PB_ProcessTree_Thread_name, tc_trace_string(names->outline->trace, thread->name));
  tc_put_varint_field(tree, PB_ProcessTree_Thread_tgid, (uint32_t)pid);
  tc_put_close(tree, entry);
}
