// Interprets kernel events: finds each one's thread, applies what it says about threads, derives what the consumer
// wants from it, and hands it to the sink.
#pragma once

#include "input/records.h"
#include "timeline/trackers.h"

typedef struct {
  tc_trackers *trackers;
  // What runs on each CPU, since compact events do not say who emits them.
  struct {
    bool is_known;
    int32_t tid, prio;
  } running[TC_MAX_CPUS];
  // A cache of the schema, by the low bits of the number.
  const tc_schema_field *recent_types[1024];
} tc_kernel;

// Takes a record of the ftrace decoder.
void tc_interpret_kernel_event(tc_kernel *kernel, const tc_record *record);

// For other sources of kernel events. `cpu` is below TC_MAX_CPUS. The first fills in the event but for its time, CPU
// and text. The second needs all of it.
void tc_interpret_switch(tc_kernel *kernel, const tc_switch_record *stored, tc_kernel_event *event);
void tc_interpret_other(tc_trackers *trackers, tc_kernel_event *event);
