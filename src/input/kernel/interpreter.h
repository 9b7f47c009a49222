// Resolves kernel events: finds each one's thread, applies what it says about threads, and hands it to the writer.
#pragma once

#include "base/limits.h"
#include "timeline/slices.h"
#include "timeline/threads.h"

typedef struct {
  tc_trace *trace;
  tc_sink sink;
  tc_tracker tracker;
  // NULL unless markers are resolved.
  tc_slices *slices;
  bool resolves_cpus;
  // What runs on each CPU, since compact events do not say who emits them.
  struct {
    bool is_known;
    int32_t tid, prio;
  } running[TC_MAX_CPUS];
  tc_buf scratch, args;
} tc_kernel;

// Takes any record of the system lane.
void tc_kernel_resolve(tc_kernel *kernel, const tc_record *record);

// For other sources of kernel events. `cpu` is below TC_MAX_CPUS. The first needs all of a switch but its threads, and
// the second all of another event.
void tc_kernel_resolve_switch(tc_kernel *kernel, tc_kernel_event *event);
void tc_kernel_resolve_other(tc_kernel *kernel, const tc_kernel_event *event);
