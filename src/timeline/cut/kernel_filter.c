// The filter's part for kernel events.
#include "timeline/cut/filter.h"

static tc_str name_of(const tc_kernel_event *event) {
  if (event->kind == TC_KERNEL_SWITCH) return TC_STR("sched_switch");
  if (event->kind == TC_KERNEL_COMPACT_WAKING) return TC_STR("sched_waking");
  return event->name;
}

static bool selects_threads(const tc_selection *selection, const tc_kernel_event *event) {
  if (event->kind != TC_KERNEL_OTHER && tc_selects_thread(selection, event->next_thread)) return true;
  if (event->meaning && event->meaning->has_process) {
    if (tc_selects_process(selection, event->meaning->process)) return true;
    if (selection->identities->threads.items[event->thread].process == TC_NONE) return false;
  }
  return event->thread == TC_NONE ? tc_selects_process(selection, TC_NONE)
                                  : tc_selects_thread(selection, event->thread);
}

static bool selects(const tc_selection *selection, const tc_kernel_event *event) {
  if (selection->processes && !selects_threads(selection, event)) return false;
  if (!selection->categories && !selection->excluded_categories) return true;
  return tc_selects_kernel_name(selection, name_of(event), event->meaning && event->meaning->is_marker);
}

static void hold(tc_filter *filter, const tc_kernel_event *event, tc_kernel_meaning meaning) {
  if (meaning.role != TC_OPENS) tc_held_pop(&filter->lines, meaning.key, meaning.subkey);
  if (meaning.role == TC_CLOSES) return;
  size_t size = sizeof *event + event->verbatim.size + event->payload.size + event->name.size + event->symbol.size +
                event->driver_marker.size;
  tc_kernel_event *copy = tc_held_push(&filter->lines, meaning.key, meaning.subkey, size);
  if (!copy) return;
  *copy = *event;
  copy->meaning = NULL;
  uint8_t *at = tc_move_view(tc_move_view((uint8_t *)(copy + 1), &copy->verbatim), &copy->payload);
  tc_move_view(tc_move_view(tc_move_view(at, &copy->name), &copy->symbol), &copy->driver_marker);
}

// Counts a slice in or out. False for an end when none is open.
static bool follow(tc_filter *filter, tc_map *depths, tc_kernel_meaning meaning) {
  uint32_t depth = tc_map_get(depths, meaning.key, meaning.subkey);
  if (meaning.role == TC_CLOSES && depth <= 1) {
    tc_map_remove(depths, meaning.key, meaning.subkey);
    return depth;
  }
  return tc_map_set(filter->trace->ctx, depths, meaning.key, meaning.subkey,
                    meaning.role == TC_OPENS ? depth + 1 : depth - 1);
}

void tc_filter_kernel_event(void *self, const tc_kernel_event *event) {
  tc_filter *filter = self;
  const tc_selection *selection = filter->selection;
  if (tc_is_edge_of_slice(event) && tc_foresight_leaves_out_next(&filter->foresight)) return;
  if (!selects(selection, event)) return;
  tc_kernel_meaning meaning = filter->follows_markers && event->meaning ? *event->meaning : (tc_kernel_meaning){0};
  bool is_slice = meaning.role == TC_OPENS || meaning.role == TC_CLOSES;
  if (event->ts_ns > selection->to_ns) {
    // Past the span, only the ends of slices that began in or before it are kept.
    if (!is_slice || follow(filter, &filter->late_markers, meaning) || !follow(filter, &filter->open_markers, meaning))
      return;
  } else {
    if (is_slice) follow(filter, &filter->open_markers, meaning);
    if (event->ts_ns < selection->from_ns) {
      if (meaning.role != TC_STANDS_ALONE) hold(filter, event, meaning);
      return;
    }
  }
  filter->passed_count++;
  filter->next.kernel_event(filter->next.self, event);
}

static void pass_held_line(void *self, const void *event) {
  tc_filter *filter = self;
  filter->next.kernel_event(filter->next.self, event);
}

void tc_filter_release_lines(tc_filter *filter) { tc_held_release(&filter->lines, pass_held_line, filter); }
