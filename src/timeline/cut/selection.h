// Which part of a trace the user asked for: a span of time, processes, categories and a least duration.
#pragma once

#include "job/options.h"
#include "timeline/trace.h"

// One end of the span, as it was given.
typedef struct {
  enum { TC_UNBOUNDED, TC_AFTER_FIRST_EVENT, TC_AT_TIMESTAMP } kind;
  int64_t ns;
} tc_bound;

typedef struct {
  tc_bound from, to;
  // Unless NULL, pipeline/around.h sets the bounds from the longest slice of this name.
  const char *around;
  int64_t margin_ns;
  // Each list is one value, an array, or NULL.
  const cJSON *pids, *names, *categories, *excluded_processes, *excluded_categories;
  // Slices that end sooner than this are left out. Instants and runs on a CPU are no such slices.
  int64_t min_duration_ns;
  // Whether what reaches beyond the span is moved to its edges.
  bool clips;

  // Once the trace has its identities: in trace time, both inclusive. A truncation may narrow them.
  int64_t from_ns, to_ns;
  // By process, or NULL for all.
  bool *processes;
  const tc_identities *identities;
} tc_selection;

// Takes the options from, to, around, margin, pid, process, category, excludeProcess, excludeCategory, minDuration
// and clip.
void tc_selection_parse(tc_selection *selection, tc_options *options);
// Fails the job if a pid or a name fits no process.
void tc_selection_settle_processes(tc_selection *selection, const tc_trace *trace);
// The same, unless it has been done, and the span.
void tc_selection_settle(tc_selection *selection, const tc_trace *trace);

// The bound in trace time, or `unbounded_ns`.
int64_t tc_bound_ns(tc_bound bound, const tc_trace *trace, int64_t unbounded_ns);

static inline bool tc_selection_has_span(const tc_selection *selection) {
  return selection->from.kind || selection->to.kind || selection->around;
}

// Whether the user asked for less than all.
bool tc_selection_is_given(const tc_selection *selection);

// `process` may be TC_NONE.
static inline bool tc_selects_process(const tc_selection *selection, uint32_t process) {
  if (!selection->processes) return true;
  return process == TC_NONE ? !selection->pids && !selection->names : selection->processes[process];
}

// False for TC_NONE.
bool tc_selects_thread(const tc_selection *selection, uint32_t thread);
bool tc_selects_place(const tc_selection *selection, const tc_place *place);

// In these two, `categories` are joined by commas. An event with one excluded category is never selected.
bool tc_selects_category(const tc_selection *selection, tc_str categories);
bool tc_excludes_category(const tc_selection *selection, tc_str categories);
// A kernel event's categories are its name, that name's first word, and "atrace" for a marker.
bool tc_selects_kernel_name(const tc_selection *selection, tc_str name, bool is_marker);

static inline bool tc_selects_duration(const tc_selection *selection, int64_t start_ns, int64_t end_ns) {
  return end_ns > start_ns ? (uint64_t)end_ns - (uint64_t)start_ns >= (uint64_t)selection->min_duration_ns
                           : !selection->min_duration_ns;
}
