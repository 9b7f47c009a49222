#include "input/kernel/scheduling.h"

#include "fields.h"
#include "timeline/states.h"

// The kernel's number for a task that can run.
enum { TASK_RUNNING = 0 };

TC_INLINE void enter(tc_trackers *trackers, int64_t ts_ns, uint32_t thread, tc_thread_phase phase, uint32_t name,
                     uint32_t cpu, uint32_t waker) {
  tc_states_enter(trackers, &(tc_thread_state){phase, thread, name, cpu, waker, .start_ns = ts_ns});
}

static void follow_switch(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_trace *trace = trackers->trace;
  tc_thread_state *before = tc_states_present(trackers, event->thread);
  if (!before) return;
  // The switch that started it running has been lost.
  before->is_end_unknown = before->phase != TC_RUNNING;
  uint32_t name = tc_task_state_name(trace, event->prev_state);
  // A task that was preempted (R+) may have been about to sleep, so it can be woken like one that sleeps.
  bool is_runnable = name == tc_task_state_name(trace, TASK_RUNNING);
  enter(trackers, event->ts_ns, event->thread, is_runnable ? TC_RUNNABLE : TC_BLOCKED, name, TC_NONE, TC_NONE);
  if (!trace->running_name) trace->running_name = tc_trace_intern(trace, TC_STR("Running"));
  enter(trackers, event->ts_ns, event->next_thread, TC_RUNNING, trace->running_name, event->cpu, TC_NONE);
}

static void wake(tc_trackers *trackers, const tc_kernel_event *event, uint32_t thread) {
  const tc_thread_state *before = thread == TC_NONE ? NULL : tc_states_present(trackers, thread);
  if (!before || before->phase == TC_RUNNING || before->phase == TC_RUNNABLE) return;
  enter(trackers, event->ts_ns, thread, TC_RUNNABLE, tc_task_state_name(trackers->trace, TASK_RUNNING), TC_NONE,
        event->thread);
}

static uint32_t thread_in(tc_trackers *trackers, const tc_kernel_event *event, uint32_t field) {
  return tc_tracker_find(&trackers->threads, (int32_t)tc_find_field(event->payload, field).value);
}

static void explain_block(tc_trackers *trackers, const tc_kernel_event *event) {
  uint32_t thread = thread_in(trackers, event, PB_SchedBlockedReasonFtraceEvent_pid);
  tc_thread_state *blocked = tc_states_last_blocked(trackers, thread);
  if (!blocked) return;
  blocked->has_io_wait = true;
  blocked->io_wait = tc_find_field(event->payload, PB_SchedBlockedReasonFtraceEvent_io_wait).value;
  if (event->symbol_field) blocked->blocked_function = tc_trace_intern(trackers->trace, event->symbol);
}

bool tc_derive_states(tc_trackers *trackers, const tc_kernel_event *event) {
  if (event->kind == TC_KERNEL_SWITCH) {
    // The first compact switch of a CPU is only half an event.
    if (event->thread != TC_NONE) follow_switch(trackers, event);
  } else if (event->kind == TC_KERNEL_COMPACT_WAKING) {
    wake(trackers, event, event->next_thread);
  } else if (event->number == PB_FtraceEvent_sched_waking) {
    wake(trackers, event, thread_in(trackers, event, PB_SchedWakingFtraceEvent_pid));
  } else if (event->number == PB_FtraceEvent_task_newtask) {
    wake(trackers, event, thread_in(trackers, event, PB_TaskNewtaskFtraceEvent_pid));
  } else if (event->number == PB_FtraceEvent_sched_blocked_reason) {
    explain_block(trackers, event);
  } else {
    return false;
  }
  return true;
}
