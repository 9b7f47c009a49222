#include "input/kernel/interpreter.h"

#include "fields.h"
#include "input/kernel/derive.h"
#include "input/kernel/hardware.h"
#include "input/kernel/marker_parser.h"
#include "input/kernel/markers.h"

static const tc_anomaly BEFORE_START = {"ftrace_before_start",
                                        "kernel events from before the recording was fully running, dropped", TC_NOTE};
static const tc_anomaly NO_EMITTER = {"sched_before_first_switch",
                                      "scheduling events from before the running task of their CPU is known, not shown",
                                      TC_NOTE};
static const tc_anomaly UNKNOWN_EVENT = {"unknown_ftrace_event", "kernel events of an unknown kind, dropped",
                                         TC_CAVEAT};

enum { CLONE_THREAD = 0x10000, F2FS_PHASE_FINISH_BLOCK_OPS = 1 };

TC_INLINE void emit(tc_trackers *trackers, const tc_kernel_event *event, bool is_marker) {
  tc_trace *trace = trackers->trace;
  if (!trace->has_identities) {
    trace->has_kernel_events = true;
    tc_trace_note_time(trace, event->ts_ns);
  }
  if (trackers->wants.derived) tc_derive(trackers, event, is_marker);
  if (trackers->sink.kernel_event) trackers->sink.kernel_event(trackers->sink.self, event);
}

TC_INLINE uint32_t look_up_and_name(tc_tracker *tracker, int32_t tid, uint32_t name) {
  uint32_t thread = tc_tracker_look_up(tracker, tid);
  tc_tracker_set_comm(tracker, thread, name, TC_THREAD_NAME_FTRACE);
  return thread;
}

TC_INLINE void finish_switch(tc_kernel *kernel, const tc_kernel_event *event) {
  tc_trackers *trackers = kernel->trackers;
  kernel->running[event->cpu].is_known = true;
  kernel->running[event->cpu].tid = event->next_pid;
  kernel->running[event->cpu].prio = event->next_prio;
  emit(trackers, event, false);
}

TC_INLINE void start_switch(tc_tracker *tracker, const tc_switch_record *stored, tc_kernel_event *event) {
  event->kind = TC_KERNEL_SWITCH;
  event->prev_state = stored->prev_state;
  event->next_pid = stored->next_pid;
  event->next_prio = stored->next_prio;
  event->next_comm = stored->next_comm == TC_NONE ? 0 : stored->next_comm;
  event->next_thread = look_up_and_name(tracker, stored->next_pid, stored->next_comm);
}

void tc_interpret_switch(tc_kernel *kernel, const tc_switch_record *stored, tc_kernel_event *event) {
  tc_tracker *tracker = &kernel->trackers->threads;
  start_switch(tracker, stored, event);
  event->flags = (uint8_t)stored->flags;
  event->prev_pid = stored->prev_pid;
  event->prev_prio = stored->prev_prio;
  event->prev_comm = stored->prev_comm == TC_NONE ? 0 : stored->prev_comm;
  event->thread = look_up_and_name(tracker, stored->prev_pid, stored->prev_comm);
  finish_switch(kernel, event);
}

TC_INLINE void resolve_compact_switch(tc_kernel *kernel, const tc_switch_record *stored, tc_kernel_event *event) {
  tc_tracker *tracker = &kernel->trackers->threads;
  start_switch(tracker, stored, event);
  if (kernel->running[event->cpu].is_known) {
    event->prev_pid = kernel->running[event->cpu].tid;
    event->prev_prio = kernel->running[event->cpu].prio;
    event->thread = tc_tracker_look_up(tracker, event->prev_pid);
    event->prev_comm = tc_tracker_thread(tracker, event->thread)->name;
  } else {
    event->thread = TC_NONE;
    tc_count(tracker->trace->ctx, &NO_EMITTER);
  }
  finish_switch(kernel, event);
}

TC_INLINE void resolve_stored_switch(tc_kernel *kernel, const tc_record *record, tc_kernel_event *event) {
  tc_switch_record stored = {0};
  bool is_compact = record->kind == TC_RECORD_COMPACT_SWITCH;
  if (is_compact) {
    memcpy(&stored, record->bytes.data, offsetof(tc_switch_record, prev_pid));
  } else {
    memcpy(&stored, record->bytes.data, sizeof stored);
  }
  event->cpu = stored.cpu;
  if (!is_compact && event->is_unsettled) {
    tc_count(kernel->trackers->trace->ctx, &BEFORE_START);
    return;
  }
  event->is_unsettled = false;
  if (is_compact) {
    resolve_compact_switch(kernel, &stored, event);
  } else {
    tc_interpret_switch(kernel, &stored, event);
  }
}

TC_INLINE void resolve_waking(tc_kernel *kernel, const tc_record *record, tc_kernel_event *event) {
  tc_waking_record stored;
  memcpy(&stored, record->bytes.data, sizeof stored);
  if (!kernel->running[stored.cpu].is_known) {
    tc_count(kernel->trackers->trace->ctx, &NO_EMITTER);
    return;
  }
  event->kind = TC_KERNEL_COMPACT_WAKING;
  event->cpu = stored.cpu;
  event->target_cpu = stored.target_cpu;
  event->next_pid = stored.pid;
  event->next_prio = stored.prio;
  event->next_comm = stored.comm;
  event->thread = tc_tracker_look_up(&kernel->trackers->threads, kernel->running[stored.cpu].tid);
  event->next_thread = tc_tracker_look_up(&kernel->trackers->threads, stored.pid);
  emit(kernel->trackers, event, false);
}

static int32_t id_in(const tc_kernel_event *event, uint32_t number) {
  return (int32_t)tc_find_field(event->payload, number).value;
}

static uint32_t name_in(tc_trace *trace, const tc_kernel_event *event, uint32_t number) {
  tc_field name = tc_find_field(event->payload, number);
  return name.number ? tc_trace_intern(trace, name.bytes) : TC_NONE;
}

static void apply_new_task(tc_tracker *tracker, const tc_kernel_event *event) {
  int32_t tid = id_in(event, PB_TaskNewtaskFtraceEvent_pid);
  if (!tid) return;
  uint32_t name = name_in(tracker->trace, event, PB_TaskNewtaskFtraceEvent_comm);
  uint32_t parent = tc_tracker_thread(tracker, event->thread)->process;
  bool is_thread = id_in(event, PB_TaskNewtaskFtraceEvent_clone_flags) & CLONE_THREAD;
  uint32_t thread =
      is_thread ? tc_tracker_clone(tracker, event->thread, tid) : tc_tracker_replace_process(tracker, tid);
  tc_tracker_set_comm(tracker, thread, name, TC_THREAD_NAME_FTRACE);
  tc_tracker_thread(tracker, thread)->start_ns = event->ts_ns;
  if (is_thread) return;
  uint32_t process = tc_tracker_thread(tracker, thread)->process;
  tc_tracker_name_process(tracker, process, name, TC_PROCESS_NAME_KERNEL);
  tc_tracker_process(tracker, process)->start_ns = event->ts_ns;
  tc_tracker_process(tracker, process)->parent = parent;
}

static void apply_rename(tc_tracker *tracker, const tc_kernel_event *event) {
  int32_t tid = id_in(event, PB_TaskRenameFtraceEvent_pid);
  uint32_t name = name_in(tracker->trace, event, PB_TaskRenameFtraceEvent_newcomm);
  uint32_t process = tc_tracker_thread(tracker, look_up_and_name(tracker, tid, name))->process;
  if (process != TC_NONE && tid && tc_tracker_process(tracker, process)->pid == tid) {
    tc_tracker_name_process(tracker, process, name, TC_PROCESS_NAME_KERNEL);
  }
}

static void apply_waking(tc_tracker *tracker, tc_str payload) {
  int32_t tid = 0;
  tc_str comm = {0};
  tc_cursor cursor = tc_cursor_over(payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_SchedWakingFtraceEvent_pid) tid = (int32_t)field.value;
    if (field.number == PB_SchedWakingFtraceEvent_comm) comm = field.bytes;
  }
  uint32_t index = tc_tracker_look_up(tracker, tid);
  const tc_thread *thread = tc_tracker_thread(tracker, index);
  if (!comm.data || thread->name_rank > TC_THREAD_NAME_FTRACE) return;
  if (thread->name && tc_str_equals(comm, tc_trace_string(tracker->trace, thread->name))) return;
  tc_tracker_set_comm(tracker, index, tc_trace_intern(tracker->trace, comm), TC_THREAD_NAME_FTRACE);
}

// What an event that is no marker says about threads.
TC_INLINE void apply_effects(tc_tracker *tracker, const tc_kernel_event *event) {
  switch (event->number) {
    case PB_FtraceEvent_sched_waking: apply_waking(tracker, event->payload); break;
    case PB_FtraceEvent_task_newtask: apply_new_task(tracker, event); break;
    case PB_FtraceEvent_task_rename: apply_rename(tracker, event); break;
    // NOLINTBEGIN(bugprone-branch-clone): some of the numbers happen to be equal
    case PB_FtraceEvent_sched_blocked_reason:
      tc_tracker_look_up(tracker, id_in(event, PB_SchedBlockedReasonFtraceEvent_pid));
      break;
    case PB_FtraceEvent_signal_generate:
      tc_tracker_look_up(tracker, id_in(event, PB_SignalGenerateFtraceEvent_pid));
      break;
    case PB_FtraceEvent_oom_score_adj_update:
      tc_tracker_look_up(tracker, id_in(event, PB_OomScoreAdjUpdateFtraceEvent_pid));
      break;
    case PB_FtraceEvent_mark_victim: tc_tracker_look_up(tracker, id_in(event, PB_MarkVictimFtraceEvent_pid)); break;
    // NOLINTEND(bugprone-branch-clone)
    case PB_FtraceEvent_sched_process_free: {
      uint32_t thread = tc_tracker_find(tracker, id_in(event, PB_SchedProcessFreeFtraceEvent_pid));
      if (thread != TC_NONE) tc_tracker_end(tracker, thread);
      break;
    }
    case PB_FtraceEvent_binder_transaction:
      if (id_in(event, PB_BinderTransactionFtraceEvent_reply))
        tc_tracker_look_up(tracker, id_in(event, PB_BinderTransactionFtraceEvent_to_thread));
      break;
    case PB_FtraceEvent_gpu_mem_total: {
      int32_t pid = id_in(event, PB_GpuMemTotalFtraceEvent_pid);
      if (pid && tc_tracker_find(tracker, pid) != TC_NONE) tc_tracker_bind(tracker, pid, pid, false);
      break;
    }
    case PB_FtraceEvent_f2fs_write_checkpoint:
      if (id_in(event, PB_F2fsWriteCheckpointFtraceEvent_phase) == F2FS_PHASE_FINISH_BLOCK_OPS) break;
      tc_tracker_need(tracker, (int32_t)tc_tracker_thread(tracker, event->thread)->tid);
      break;
    default: break;
  }
}

// Returns whether the event is a marker.
TC_INLINE bool apply_marker(tc_trackers *trackers, const tc_kernel_event *event, tc_marker_effect effect, int32_t pid) {
  if (effect == TC_NO_MARKER) return false;
  if (effect == TC_MARKER_UNREAD || trackers->wants.markers) return tc_interpret_marker(trackers, event);
  if (effect == TC_MARKER_BINDS_THREAD) {
    tc_marker_bind(&trackers->threads, event->thread, pid);
  } else {
    tc_tracker_need(&trackers->threads, pid);
  }
  return true;
}

TC_INLINE void interpret_other(tc_trackers *trackers, tc_kernel_event *event, tc_marker_effect effect, int32_t pid) {
  bool is_marker = !event->is_unsettled && apply_marker(trackers, event, effect, pid);
  if (!event->is_unsettled && !is_marker) apply_effects(&trackers->threads, event);
  tc_kernel_meaning meaning;
  if (trackers->wants.meanings) {
    if (!tc_hardware_meaning(event, &meaning)) meaning = tc_marker_meaning(trackers, event);
    event->meaning = &meaning;
  }
  emit(trackers, event, is_marker);
  event->meaning = NULL;
}

void tc_interpret_other(tc_trackers *trackers, tc_kernel_event *event) {
  interpret_other(trackers, event, TC_MARKER_UNREAD, 0);
}

TC_INLINE const tc_schema_field *type_of(tc_kernel *kernel, uint32_t number) {
  const tc_trace *trace = kernel->trackers->trace;
  const tc_schema_field **recent = &kernel->recent_types[number % TC_COUNT_OF(kernel->recent_types)];
  if (TC_UNLIKELY(!*recent || (*recent)->number != number))
    *recent = tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, number);
  return *recent;
}

TC_INLINE void resolve_stored_other(tc_kernel *kernel, const tc_record *record, tc_kernel_event *event) {
  tc_trackers *trackers = kernel->trackers;
  tc_trace *trace = trackers->trace;
  tc_ftrace_record stored;
  memcpy(&stored, record->bytes.data, sizeof stored);
  const tc_schema_field *known = type_of(kernel, stored.number);
  if (!known || !known->target) {
    tc_count(trace->ctx, &UNKNOWN_EVENT);
    return;
  }
  tc_cursor cursor = {record->bytes.data + sizeof stored, record->bytes.data + record->bytes.size};
  event->kind = TC_KERNEL_OTHER;
  event->cpu = stored.cpu;
  event->flags = stored.flags;
  event->number = stored.number;
  event->name = known->name;
  event->symbol_field = stored.symbol_field;
  if (stored.symbol_field) event->symbol = tc_text_decode(trace, &cursor).str;
  event->payload = tc_str_between(cursor.at, cursor.end);
  event->thread = tc_tracker_look_up(&trackers->threads, (int32_t)stored.pid);
  if (trackers->wants.driver_markers && stored.marker_effect != TC_NO_MARKER && stored.number != PB_FtraceEvent_print)
    event->driver_marker = tc_driver_marker_text(&trackers->marker_text, event);
  interpret_other(trackers, event, (tc_marker_effect)stored.marker_effect, stored.marker_pid);
}

TC_NOINLINE void tc_interpret_kernel_event(tc_kernel *kernel, const tc_record *record) {
  const tc_trace *trace = kernel->trackers->trace;
  if (record->ts_ns < trace->ftrace_start_ns) {
    tc_count(trace->ctx, &BEFORE_START);
    return;
  }
  tc_kernel_event event;
  tc_zero(&event, sizeof event);
  event.ts_ns = record->ts_ns;
  event.is_unsettled = record->ts_ns < trace->ftrace_settled_ns;
  if (record->kind == TC_RECORD_FTRACE) {
    resolve_stored_other(kernel, record, &event);
  } else if (record->kind == TC_RECORD_COMPACT_WAKING) {
    resolve_waking(kernel, record, &event);
  } else {
    resolve_stored_switch(kernel, record, &event);
  }
}
