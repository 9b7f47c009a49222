// Which part of a trace the user asked for: a span of time, processes and categories.
#pragma once

#include "job/options.h"
#include "timeline/trace.h"

typedef struct {
  // As given: counted from the first event, and negative if absent. Each list is one value, an array, or NULL.
  int64_t from_offset_ns, to_offset_ns;
  const cJSON *pids, *names, *categories;

  // Once the trace has its identities: in trace time, both inclusive.
  int64_t from_ns, to_ns;
  // By process, or NULL for all.
  bool *processes;
  const tc_identities *identities;
} tc_selection;

// Takes the options from, to, pid, process and category.
void tc_selection_parse(tc_selection *selection, tc_options *options);
// Fails the job if a pid or a name fits no process.
void tc_selection_settle(tc_selection *selection, const tc_trace *trace);

// Whether the user asked for less than all.
bool tc_selection_is_given(const tc_selection *selection);

// `process` may be TC_NONE.
static inline bool tc_selects_process(const tc_selection *selection, uint32_t process) {
  return !selection->processes || (process != TC_NONE && selection->processes[process]);
}

// False for TC_NONE.
bool tc_selects_thread(const tc_selection *selection, uint32_t thread);
bool tc_selects_place(const tc_selection *selection, const tc_place *place);
// `categories` are joined by commas.
bool tc_selects_category(const tc_selection *selection, tc_str categories);
