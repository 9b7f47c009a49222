#include "input/kernel/cpu_tracks.h"

#include "base/numbers.h"
#include "fields.h"
#include "input/kernel/markers.h"
#include "timeline/args/args.h"

static const tc_anomaly NO_PORTABLE_FORM = {"not_portable",
                                            "kernel events that portable JSON has no form for, left out"};

// The process stays that of the running thread, so that a cut by process finds its time on the CPUs.
static tc_place on_cpu(uint32_t track, uint32_t process, uint32_t cpu) {
  return (tc_place){track, TC_NONE, process, TC_CPUS_PID, cpu};
}

static tc_str json_args(tc_kernel *kernel, const uint8_t *json, const uint8_t *end) {
  kernel->args.size = 0;
  tc_args_from_json(&kernel->args, tc_str_between(json, end));
  return tc_buf_view(&kernel->args);
}

static void resolve_switch(tc_kernel *kernel, const tc_kernel_event *event) {
  tc_trace *trace = kernel->trace;
  tc_stack *stack = tc_slices_stack(kernel->slices, TC_STACK_CPU, event->cpu);
  if (!stack) return;
  trace->cpus_with_slices[event->cpu / 8] |= (uint8_t)(1 << event->cpu % 8);
  if (stack->depth)
    tc_slices_end(kernel->slices, stack, TC_STR(""), TC_STR(""), &(tc_slice_end){.ts_ns = event->ts_ns});
  if (!event->next_pid) return;
  const tc_thread *thread = &trace->identities.threads.items[event->next_thread];
  uint8_t json[4 * TC_NUMBER_ROOM];
  uint8_t *at = tc_print_int(TC_PRINT(json, "{\"tid\":"), event->next_pid);
  if (thread->process != TC_NONE)
    at = tc_print_int(TC_PRINT(at, ",\"pid\":"), trace->identities.processes.items[thread->process].pid);
  at = tc_print_int(TC_PRINT(at, ",\"prio\":"), event->next_prio);
  // Not an X: a reader that adds ts and dur as doubles finds a run overlapping the next, and speedscope then nests
  // them.
  tc_slice slice = {.ts_ns = event->ts_ns,
                    .phase = 'B',
                    .is_marker = true,
                    .place = on_cpu(TC_NONE, thread->process, event->cpu),
                    .name = tc_trace_pooled(trace, thread->name),
                    .category = {TC_STR("sched"), 0},
                    .args = json_args(kernel, json, TC_PRINT(at, "}"))};
  tc_slices_begin(kernel->slices, stack, &slice);
}

static void resolve_frequency(tc_kernel *kernel, const tc_kernel_event *event) {
  uint32_t cpu = (uint32_t)tc_find_field(event->payload, PB_CpuFrequencyFtraceEvent_cpu_id).value;
  uint32_t khz = (uint32_t)tc_find_field(event->payload, PB_CpuFrequencyFtraceEvent_state).value;
  uint8_t name[2 * TC_NUMBER_ROOM];
  uint8_t *at = tc_print_uint(TC_PRINT(name, "CPU "), cpu);
  at = TC_PRINT(at, " frequency (kHz)");
  uint32_t track =
      tc_trace_named_track(kernel->trace, TC_GROUP_CPU, TC_TRACK_COUNTER, TC_NONE, tc_str_between(name, at));
  tc_sample sample = {event->ts_ns, on_cpu(track, TC_NONE, cpu), true, khz, khz};
  if (track != TC_NONE && kernel->sink.sample) kernel->sink.sample(kernel->sink.self, &sample);
}

void tc_resolve_cpu_event(tc_kernel *kernel, const tc_kernel_event *event) {
  if (event->kind == TC_KERNEL_SWITCH) {
    resolve_switch(kernel, event);
  } else if (event->number == PB_FtraceEvent_cpu_frequency) {
    resolve_frequency(kernel, event);
  } else {
    tc_count(kernel->trace->ctx, &NO_PORTABLE_FORM);
  }
}
