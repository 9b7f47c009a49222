// A slice for each time that a thread runs on a CPU. The thread is its `author`.
#pragma once

#include "timeline/trackers.h"

// Takes a switch.
void tc_derive_run(tc_trackers *trackers, const tc_kernel_event *event);
// Ends the CPU's run, if it has one, and begins one unless the thread is the idle one. `cpu` is below TC_MAX_CPUS.
void tc_begin_run(tc_trackers *trackers, uint32_t cpu, int64_t ts_ns, uint32_t thread_number, int32_t priority);
