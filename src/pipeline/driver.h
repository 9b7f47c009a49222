// Runs the stages into a consumer: loads the trace, learns its threads, measures the output if it must be truncated,
// and runs the consumer's parts.
#pragma once

#include "input/decoder.h"
#include "timeline/consumer.h"

typedef struct tc_driver tc_driver;

typedef struct {
  const tc_consumer *consumer;
  // The consumer appends here. The caller must empty it before the next step once it holds a chunk.
  tc_buf *out;
  // These three may be left out. Without a trace the driver makes one, with the option `memory` as its budget.
  void *context;
  tc_trace *trace;
  tc_packet_watcher watcher;
} tc_driver_setup;

// Takes the options truncate and maxSize, and those of a selection.
tc_driver *tc_driver_create(tc_env *env, const tc_driver_setup *setup);
// Counts what the consumer's owner has selected by itself, so that the cut is not taken for an empty one.
void tc_driver_count_selected(tc_driver *driver, uint64_t count);
// Has the form of a mode's step.
tc_step tc_driver_step(void *driver);

// Counted from the first event, and no further than the last.
double tc_seconds_into(const tc_trace *trace, int64_t ts_ns);
// Adds "kept" and a note to the report.
void tc_report_kept_range(tc_env *env, const tc_trace *trace, const tc_selection *selection);
