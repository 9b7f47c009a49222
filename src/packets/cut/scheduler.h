// What each CPU runs and what state each thread is in, after the switches and wakings so far. A CPU's events must come
// in time order, but the CPUs may take turns in any way, as they do in a file.
#pragma once

#include "base/limits.h"
#include "base/map.h"
#include "packets/sched_columns.h"

// A switch or a waking, in either of its forms.
typedef struct {
  tc_sched_kind kind;
  tc_sched_row row;
  // Only a normal switch says who ran before it.
  bool has_prev_tid;
  int32_t prev_tid;
} tc_sched_event;

// False for any other kind of event.
bool tc_sched_event_read(uint32_t number, tc_str payload, tc_sched_event *event);

typedef struct {
  int32_t tid, prio;
  // Of its latest switch, or of its waking if it has had none.
  uint32_t cpu;
  uint64_t state;
  // When it last started to run, stopped, and was woken. -1 for never.
  int64_t in_ns, out_ns, woken_ns;
} tc_task;

// Set `ctx` and zero the rest.
typedef struct {
  tc_ctx *ctx;
  tc_map by_tid;
  TC_VEC(tc_task) all;
  struct {
    // An index into `all`, plus 1. 0 before the CPU's first switch.
    uint32_t task;
    int32_t prio;
    int64_t since_ns;
  } cpus[TC_MAX_CPUS];
} tc_scheduler;

void tc_scheduler_follow(tc_scheduler *scheduler, uint32_t cpu, int64_t ts_ns, const tc_sched_event *event);

// NULL if unknown.
static inline const tc_task *tc_scheduler_running(const tc_scheduler *scheduler, uint32_t cpu) {
  return scheduler->cpus[cpu].task ? &scheduler->all.items[scheduler->cpus[cpu].task - 1] : NULL;
}

// Whether the task is alive and off its CPU. If so, `state` is the prev_state of a switch that would leave it so.
bool tc_task_is_waiting(const tc_task *task, uint64_t *state);
