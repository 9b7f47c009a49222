#include "input/kernel/derive.h"

#include "fields.h"
#include "input/kernel/binder.h"
#include "input/kernel/counters.h"
#include "input/kernel/hardware.h"
#include "input/kernel/runs.h"
#include "input/kernel/scheduling.h"
#include "input/kernel/spans.h"
#include "timeline/states.h"

// Returns whether the event gave something that is wanted.
static bool derive_other(tc_trackers *trackers, const tc_kernel_event *event) {
  uint32_t wanted = trackers->wants.derived;
  if (wanted & TC_DERIVE_COUNTERS && tc_derive_hardware_sample(trackers, event)) return true;
  if (event->is_unsettled) return false;
  return (wanted & TC_DERIVE_STATES && tc_derive_states(trackers, event)) ||
         (wanted & TC_DERIVE_SLICES && (tc_derive_binder(trackers, event) || tc_derive_span(trackers, event))) ||
         (wanted & TC_DERIVE_COUNTERS && tc_derive_counter(trackers, event));
}

static bool derive_scheduling(tc_trackers *trackers, const tc_kernel_event *event) {
  bool wants_run = event->kind == TC_KERNEL_SWITCH && trackers->wants.derived & TC_DERIVE_RUNS;
  if (wants_run) tc_derive_run(trackers, event);
  bool wants_states = trackers->wants.derived & TC_DERIVE_STATES && event->ts_ns >= trackers->trace->ftrace_settled_ns;
  return (wants_states && tc_derive_states(trackers, event)) || wants_run;
}

void tc_derive(tc_trackers *trackers, const tc_kernel_event *event, bool is_marker) {
  if (is_marker) {
    if (trackers->binder) tc_binder_follow_marker(trackers, event);
    return;
  }
  bool is_derived = (event->kind == TC_KERNEL_OTHER ? derive_other : derive_scheduling)(trackers, event);
  if (!is_derived && trackers->wants.underived) tc_count(trackers->trace->ctx, trackers->wants.underived);
}

void tc_derive_finish(tc_trackers *trackers) {
  tc_states_finish(trackers);
  tc_binder_free(trackers);
  tc_map_free(trackers->trace->ctx, &trackers->memos);
}

// On a thread's stack of markers, only derived slices have a category.
void tc_end_marker(tc_trackers *trackers, tc_stack *stack, int64_t ts_ns) {
  uint32_t depth = stack->depth;
  while (depth && stack->slots.items[depth - 1].slice.category.str.size) depth--;
  if (!depth && stack->depth) {
    // No slice has this category, so the end is counted as one without a begin.
    tc_slices_end(&trackers->slices, stack, TC_STR(""), TC_STR("atrace"), &(tc_slice_end){.at.ts_ns = ts_ns});
    return;
  }
  while (stack->depth > depth && !stack->excess) tc_slices_end_at(&trackers->slices, stack, ts_ns);
  tc_slices_end_at(&trackers->slices, stack, ts_ns);
}
