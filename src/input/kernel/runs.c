#include "input/kernel/runs.h"

#include "timeline/args/args.h"

void tc_derive_run(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_trace *trace = trackers->trace;
  tc_stack *stack = tc_slices_stack(&trackers->slices, TC_STACK_CPU, event->cpu);
  if (!stack) return;
  trace->scheduled_cpus[event->cpu / 8] |= (uint8_t)(1 << event->cpu % 8);
  if (stack->depth) tc_slices_end_at(&trackers->slices, stack, event->ts_ns);
  if (!event->next_pid) return;
  const tc_thread *thread = &trace->identities.threads.items[event->next_thread];
  trackers->args.size = 0;
  tc_args_add_int(&trackers->args, TC_STR("tid"), event->next_pid);
  if (thread->process != TC_NONE)
    tc_args_add_int(&trackers->args, TC_STR("pid"), trace->identities.processes.items[thread->process].pid);
  tc_args_add_int(&trackers->args, TC_STR("prio"), event->next_prio);
  // The process stays that of the running thread, so that a cut by process finds its time on the CPUs.
  tc_slice slice = {.start.ts_ns = event->ts_ns,
                    .place = {TC_NONE, TC_NONE, thread->process, event->cpu, TC_NONE},
                    .row = TC_ON_CPU,
                    .name = tc_trace_pooled(trace, thread->name),
                    .category = {TC_STR("sched"), 0},
                    .args = tc_buf_view(&trackers->args),
                    .is_from_kernel = true};
  tc_slices_begin(&trackers->slices, stack, &slice);
}
