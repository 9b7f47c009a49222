#include "input/systrace/calls.h"

#include "base/json_value.h"
#include "input/systrace/line.h"

// The column before the call is such as "+ 12.500 us".
static int64_t read_duration_ns(tc_str body) {
  tc_str column = tc_str_split(&body, '|');
  int64_t ns = 0;
  while (column.size && !tc_decimal_scale(tc_take_word(&column), 3, &ns)) continue;
  return TC_MAX(ns, 0);
}

bool tc_interpret_call(tc_trackers *trackers, const tc_kernel_event *event) {
  bool is_entry = tc_str_equals(event->name, TC_STR("funcgraph_entry"));
  tc_ftrace_line line;
  if (!is_entry && !tc_str_equals(event->name, TC_STR("funcgraph_exit"))) return false;
  if (!tc_ftrace_line_parse(event->verbatim, &line)) return false;
  // Markers need not nest with calls, and each CPU's idle task has the tid 0.
  uint64_t key = tc_stack_hash(TC_STR("calls"), line.tid ? 0 : line.cpu + 1ULL);
  tc_stack *stack = tc_slices_stack(&trackers->slices, key, event->thread);
  if (!stack) return false;
  if (!is_entry) {
    tc_slices_end_at(&trackers->slices, stack, event->ts_ns);
    return true;
  }
  tc_str call = tc_ftrace_graph_call(line.body);
  tc_slice slice = {.start.ts_ns = event->ts_ns,
                    .place = tc_place_of(trackers->trace, TC_NONE, event->thread, TC_NONE),
                    .name.str = tc_str_split(&call, '('),
                    .is_from_kernel = true};
  tc_slices_begin(&trackers->slices, stack, &slice);
  // A call that makes no others has one line, with its duration.
  if (tc_contains(call, TC_STR(");"))) {
    int64_t end_ns = tc_wrapping_add(event->ts_ns, read_duration_ns(line.body));
    tc_slices_end_at(&trackers->slices, stack, TC_MAX(end_ns, event->ts_ns));
  }
  return true;
}
