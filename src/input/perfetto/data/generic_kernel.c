// The scheduling of kernels that have no ftrace, such as QNX. Each event gives the new state of one task.
#include "input/kernel/runs.h"
#include "input/perfetto/data/data.h"
#include "timeline/states.h"

static const tc_anomaly BAD_STATE = {"bad_task_state", "states of tasks that are unknown or have a bad CPU, dropped"};

#define TASK(name) fields[PB_GenericKernelTaskStateEvent_##name]
#define STATE(name) PB_GenericKernelTaskStateEvent_TaskStateEnum_TASK_STATE_##name
#define PROCESS(name) fields[PB_GenericKernelProcessTree_Process_##name]
#define THREAD(name) fields[PB_GenericKernelProcessTree_Thread_##name]

static const char *const STATE_NAMES[] = {[STATE(CREATED)] = "Created",
                                          [STATE(RUNNABLE)] = "R",
                                          [STATE(RUNNING)] = "Running",
                                          [STATE(INTERRUPTIBLE_SLEEP)] = "S",
                                          [STATE(UNINTERRUPTIBLE_SLEEP)] = "D",
                                          [STATE(STOPPED)] = "T",
                                          [STATE(DEAD)] = "Z",
                                          [STATE(DESTROYED)] = "X"};

static void name_thread(tc_tracker *tracker, uint32_t thread, tc_str name) {
  tc_tracker_name_thread(tracker, thread, tc_trace_intern(tracker->trace, name), TC_THREAD_NAME_TREE);
}

void tc_identify_task(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  TC_READ_FLAT(fields, message, PB_GenericKernelTaskStateEvent_state);
  tc_tracker *tracker = &trackers->threads;
  uint32_t thread = tc_tracker_look_up(tracker, (int64_t)TASK(tid).value);
  name_thread(tracker, thread, TASK(comm).bytes);
  if (TASK(state).value == STATE(CREATED)) tc_tracker_thread(tracker, thread)->start_ns = ts_ns;
  if (TASK(state).value == STATE(DESTROYED)) tc_tracker_end(tracker, thread);
}

void tc_rename_task(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  (void)ts_ns;
  int64_t tid = (int64_t)tc_find_field(message, PB_GenericKernelTaskRenameEvent_tid).value;
  name_thread(&trackers->threads, tc_tracker_look_up(&trackers->threads, tid),
              tc_find_field(message, PB_GenericKernelTaskRenameEvent_comm).bytes);
}

void tc_identify_tasks(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  (void)ts_ns;
  tc_tracker *tracker = &trackers->threads;
  TC_EACH_FIELD(entry, message) {
    TC_READ_FLAT(fields, entry.bytes, PB_GenericKernelProcessTree_Thread_comm);
    if (entry.number == PB_GenericKernelProcessTree_threads) {
      uint32_t thread = tc_tracker_bind(tracker, (int64_t)THREAD(tid).value, (int32_t)THREAD(pid).value, false);
      name_thread(tracker, thread, THREAD(comm).bytes);
    } else if (entry.number == PB_GenericKernelProcessTree_processes) {
      uint32_t parent = tc_tracker_need(tracker, (int32_t)PROCESS(ppid).value);
      uint32_t process = tc_tracker_need(tracker, (int32_t)PROCESS(pid).value);
      tc_str cmdline = PROCESS(cmdline).bytes, name = tc_str_first(cmdline, tc_str_find(cmdline, ' '));
      tc_tracker_name_process(tracker, process, tc_trace_intern(tracker->trace, name), TC_PROCESS_NAME_DESCRIPTOR);
      tc_tracker_process(tracker, process)->cmdline = tc_trace_intern(tracker->trace, cmdline);
      if (parent != process) tc_tracker_process(tracker, process)->parent = parent;
    }
  }
}

// The task that a CPU runs may be replaced before its own event says what has become of it.
static void displace(tc_trackers *trackers, int64_t ts_ns, uint32_t cpu, uint32_t thread) {
  const tc_thread_state *present = tc_states_present(trackers, thread);
  if (present && present->phase == TC_RUNNING && present->cpu == cpu)
    tc_states_enter(trackers, &(tc_thread_state){TC_NO_PHASE, thread, .start_ns = ts_ns});
}

void tc_interpret_task_state(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  tc_trace *trace = trackers->trace;
  TC_READ_FLAT(fields, message, PB_GenericKernelTaskStateEvent_prio);
  uint64_t state = TASK(state).value;
  uint32_t cpu = (uint32_t)TASK(cpu).value, thread = tc_thread_at(trace, (int64_t)TASK(tid).value, ts_ns);
  bool is_running = state == STATE(RUNNING);
  if (!state || state >= TC_COUNT_OF(STATE_NAMES) || thread == TC_NONE || (is_running && cpu >= TC_MAX_CPUS)) {
    tc_count(trace->ctx, &BAD_STATE);
    return;
  }
  const tc_thread_state *before = tc_states_present(trackers, thread);
  if (!before) return;
  tc_str name = tc_str_of(STATE_NAMES[state]);
  if (before->phase == TC_RUNNING) {
    tc_stack *stack = tc_slices_stack(&trackers->slices, TC_STACK_CPU, before->cpu);
    trackers->args.size = 0;
    if (!is_running) tc_args_add_text(&trackers->args, TC_STR("end_state"), name);
    tc_slice_end end = {{ts_ns}, tc_buf_view(&trackers->args)};
    if (stack) tc_slices_end(&trackers->slices, stack, TC_STR(""), TC_STR(""), &end);
  }
  if (is_running) {
    const tc_stack *stack = tc_slices_stack(&trackers->slices, TC_STACK_CPU, cpu);
    if (stack && stack->depth) displace(trackers, ts_ns, cpu, stack->slots.items[0].slice.place.author);
    tc_begin_run(trackers, cpu, ts_ns, thread, (int32_t)TASK(prio).value);
  }
  tc_thread_phase phase = is_running ? TC_RUNNING : state == STATE(RUNNABLE) ? TC_RUNNABLE : TC_BLOCKED;
  tc_states_enter(trackers, &(tc_thread_state){phase, thread, tc_trace_intern(trace, name), is_running ? cpu : TC_NONE,
                                               TC_NONE, .start_ns = ts_ns});
}

void tc_interpret_cpu_frequency(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  uint32_t cpu = (uint32_t)tc_find_field(message, PB_GenericKernelCpuFrequencyEvent_cpu).value;
  int64_t hertz = (int64_t)tc_find_field(message, PB_GenericKernelCpuFrequencyEvent_freq_hz).value;
  tc_give_sample(trackers, tc_pattern_track(trackers->trace, &tc_cpu_frequency, TC_STR(""), cpu), ts_ns,
                 (double)hertz / 1000);
}

void tc_interpret_gpu_frequency(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  uint32_t gpu = (uint32_t)tc_find_field(message, PB_GenericGpuFrequencyEvent_gpu_id).value;
  tc_give_sample(trackers, tc_pattern_track(trackers->trace, &tc_gpu_frequency, TC_STR(""), gpu), ts_ns,
                 (double)tc_find_field(message, PB_GenericGpuFrequencyEvent_frequency_khz).value);
}
