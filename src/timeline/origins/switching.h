// Makes one origin the trace's current one. While the input is read, each has lanes of its own, so that decoders need
// not know of the others. pipeline/join.c then puts them into common lanes.
#pragma once

#include "timeline/trace.h"

// Gives the trace empty lanes, and all else that an origin starts with.
void tc_trace_start_afresh(tc_trace *trace);
// Adds an origin to the latest source, and reads into it from now on. False when the job has failed.
bool tc_trace_add_origin(tc_trace *trace, uint32_t machine_id);
// These keep what has been read of the current origin. The second goes on with another.
void tc_trace_leave_origin(tc_trace *trace);
void tc_trace_resume_origin(tc_trace *trace, uint32_t origin);

// In a replay: the records that follow are this origin's.
void tc_trace_enter_origin(tc_trace *trace, uint32_t origin);

static inline uint32_t tc_main_machine(const tc_trace *trace) {
  return trace->origins.all.items[trace->main_origin].machine;
}

static inline uint32_t tc_machine_of_track(const tc_trace *trace, uint32_t track) {
  return trace->origins.all.items[trace->tracks.items[track].origin].machine;
}

// The event must have a thread, or be a switch.
static inline uint32_t tc_machine_of_event(const tc_trace *trace, const tc_kernel_event *event) {
  return trace->identities.threads.items[event->thread == TC_NONE ? event->next_thread : event->thread].machine;
}

// Once the trace has its identities: gives processes the pids and names that keep the machines apart in an output.
void tc_trace_label_processes(tc_trace *trace);
