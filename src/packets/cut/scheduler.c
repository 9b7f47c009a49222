#include "packets/cut/scheduler.h"

// These bits of prev_state are the same on every kernel.
enum { STATE_RUNNABLE = 0, STATES_OF_DEATH = 0x30 };

bool tc_sched_event_read(uint32_t number, tc_str payload, tc_sched_event *event) {
  bool is_switch = number == PB_FtraceEvent_sched_switch;
  if (!is_switch && number != PB_FtraceEvent_sched_waking) return false;
  tc_field fields[PB_SchedSwitchFtraceEvent_next_prio + 1] = {0};
  tc_cursor cursor = tc_cursor_over(payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number < TC_COUNT_OF(fields)) fields[field.number] = field;
  }
#define EITHER(of_switch, of_waking) \
  fields[is_switch ? PB_SchedSwitchFtraceEvent_##of_switch : PB_SchedWakingFtraceEvent_##of_waking]
  *event = (tc_sched_event){.kind = is_switch ? TC_SCHED_SWITCH : TC_SCHED_WAKING,
                            .row.of = {[TC_SCHED_PID] = EITHER(next_pid, pid).value,
                                       [TC_SCHED_PRIO] = EITHER(next_prio, prio).value,
                                       [TC_SCHED_DETAIL] = EITHER(prev_state, target_cpu).value},
                            .row.comm = EITHER(next_comm, comm).bytes,
                            .has_prev_tid = is_switch,
                            .prev_tid = (int32_t)fields[PB_SchedSwitchFtraceEvent_prev_pid].value};
  return true;
}

// From 1, or 0 when out of memory.
TC_INLINE uint32_t need_task(tc_scheduler *scheduler, int32_t tid, uint32_t cpu) {
  uint32_t number = tc_map_get(&scheduler->by_tid, (uint32_t)tid, 0);
  if (number) return number;
  if (!TC_VEC_PUSH(scheduler->ctx, &scheduler->all,
                   (tc_task){tid, .cpu = cpu, .in_ns = -1, .out_ns = -1, .woken_ns = -1}))
    return 0;
  tc_map_set(scheduler->ctx, &scheduler->by_tid, (uint32_t)tid, 0, scheduler->all.count);
  return scheduler->all.count;
}

void tc_scheduler_follow(tc_scheduler *scheduler, uint32_t cpu, int64_t ts_ns, const tc_sched_event *event) {
  bool follows_running = ts_ns >= scheduler->cpus[cpu].since_ns;
  uint32_t previous = follows_running && event->kind == TC_SCHED_SWITCH ? scheduler->cpus[cpu].task : 0;
  if (event->has_prev_tid) previous = need_task(scheduler, event->prev_tid, cpu);
  if (previous && ts_ns >= scheduler->all.items[previous - 1].out_ns) {
    tc_task *task = &scheduler->all.items[previous - 1];
    task->out_ns = ts_ns;
    task->state = event->row.of[TC_SCHED_DETAIL];
    if (ts_ns >= task->in_ns) task->cpu = cpu;
  }
  uint32_t next = need_task(scheduler, (int32_t)event->row.of[TC_SCHED_PID], cpu);
  if (!next) return;
  tc_task *task = &scheduler->all.items[next - 1];
  int64_t *latest_ns = event->kind == TC_SCHED_SWITCH ? &task->in_ns : &task->woken_ns;
  if (ts_ns >= TC_MAX(task->in_ns, task->woken_ns)) task->prio = (int32_t)event->row.of[TC_SCHED_PRIO];
  *latest_ns = TC_MAX(*latest_ns, ts_ns);
  if (event->kind != TC_SCHED_SWITCH || !follows_running) return;
  scheduler->cpus[cpu].task = next;
  scheduler->cpus[cpu].prio = (int32_t)event->row.of[TC_SCHED_PRIO];
  scheduler->cpus[cpu].since_ns = ts_ns;
}

bool tc_task_is_waiting(const tc_task *task, uint64_t *state) {
  if (!task->tid || task->in_ns > task->out_ns) return false;
  bool has_been_woken = task->woken_ns > task->out_ns;
  *state = has_been_woken ? STATE_RUNNABLE : task->state;
  return !(*state & STATES_OF_DEATH);
}
