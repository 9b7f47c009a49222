#include "input/kernel/runs.h"

#include "timeline/args/args.h"

void tc_begin_run(tc_trackers *trackers, uint32_t cpu, int64_t ts_ns, uint32_t thread_number, int32_t priority) {
  tc_trace *trace = trackers->trace;
  tc_stack *stack = tc_slices_stack(&trackers->slices, TC_STACK_CPU, cpu);
  if (!stack) return;
  trace->has_cpu_rows = true;
  trace->scheduled_cpus[cpu / 8] |= (uint8_t)(1 << cpu % 8);
  if (stack->depth) tc_slices_end_at(&trackers->slices, stack, ts_ns);
  const tc_thread *thread = &trace->identities.threads.items[thread_number];
  if (!thread->tid) return;
  trackers->args.size = 0;
  tc_args_add_int(&trackers->args, TC_STR("tid"), thread->tid);
  if (thread->process != TC_NONE)
    tc_args_add_int(&trackers->args, TC_STR("pid"), trace->identities.processes.items[thread->process].pid);
  tc_args_add_int(&trackers->args, TC_STR("prio"), priority);
  // The process stays that of the running thread, so that a cut by process finds its time on the CPUs.
  tc_slice slice = {.start.ts_ns = ts_ns,
                    .place = {TC_NONE, TC_NONE, thread->process, cpu, thread_number},
                    .row = TC_ON_CPU,
                    .name = tc_trace_pooled(trace, thread->name),
                    .category = {TC_STR("sched"), 0},
                    .args = tc_buf_view(&trackers->args),
                    .is_from_kernel = true};
  tc_slices_begin(&trackers->slices, stack, &slice);
}

void tc_derive_run(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_begin_run(trackers, event->cpu, event->ts_ns, event->next_thread, event->next_prio);
}
