// The filter's part for kernel events. Their categories are their name, its first word, and "atrace" for markers.
#include "fields.h"
#include "input/kernel/marker_parser.h"
#include "timeline/cut/filter.h"

typedef enum { STANDS_ALONE, OPENS, CLOSES, SETS_VALUE } line_role;

// What a line means for the lines around it. Those of one key belong together.
typedef struct {
  line_role role;
  uint64_t key, subkey;
} line_meaning;

static line_meaning meaning_of(const tc_filter *filter, const tc_kernel_event *event, const tc_marker *marker) {
  if (event->number == PB_FtraceEvent_cpu_frequency || event->number == PB_FtraceEvent_cpu_idle) {
    return (line_meaning){SETS_VALUE, event->number,
                          tc_find_field(event->payload, PB_CpuFrequencyFtraceEvent_cpu_id).value};
  }
  if (!marker) return (line_meaning){STANDS_ALONE};
  uint64_t seed = filter->trace->ctx->host.hash_seed + (uint32_t)marker->pid;
  switch (marker->kind) {
    case 'B':
    case 'E': return (line_meaning){marker->kind == 'B' ? OPENS : CLOSES, 0, event->thread};
    case 'S':
    case 'F':
      return (line_meaning){marker->kind == 'S' ? OPENS : CLOSES, tc_str_hash(marker->name, seed),
                            (uint64_t)marker->value};
    case 'G':
    case 'H':
      return (line_meaning){marker->kind == 'G' ? OPENS : CLOSES, ~tc_str_hash(marker->track, seed),
                            (uint64_t)marker->value};
    case 'C': return (line_meaning){SETS_VALUE, tc_str_hash(marker->name, ~seed), 0};
    default: return (line_meaning){STANDS_ALONE};
  }
}

static bool selects_thread(const tc_filter *filter, uint32_t thread) {
  return thread != TC_NONE &&
         tc_selects_process(filter->selection, filter->trace->identities.threads.items[thread].process);
}

static bool selects(const tc_filter *filter, const tc_kernel_event *event, const tc_marker *marker) {
  const tc_selection *selection = filter->selection;
  bool is_about_next = event->kind != TC_KERNEL_OTHER && selects_thread(filter, event->next_thread);
  if (selection->processes && !selects_thread(filter, event->thread) && !is_about_next) return false;
  tc_str name = event->kind == TC_KERNEL_SWITCH  ? TC_STR("sched_switch")
                : event->kind == TC_KERNEL_OTHER ? event->name
                                                 : TC_STR("sched_waking");
  if (event->number == PB_FtraceEvent_print) name = TC_STR("tracing_mark_write");
  return tc_selects_category(selection, name) ||
         tc_selects_category(selection, tc_str_first(name, tc_str_find(name, '_'))) ||
         (marker && tc_selects_category(selection, TC_STR("atrace")));
}

static uint8_t *keep(uint8_t *at, tc_str *view) {
  uint8_t *end = tc_copy(at, view->data, view->size);
  view->data = at;
  return end;
}

static void hold(tc_filter *filter, const tc_kernel_event *event, line_meaning meaning) {
  if (meaning.role != OPENS) tc_held_pop(&filter->lines, meaning.key, meaning.subkey);
  if (meaning.role == CLOSES) return;
  size_t size = sizeof *event + event->verbatim.size + event->payload.size + event->name.size + event->symbol.size;
  tc_kernel_event *copy = tc_held_push(&filter->lines, meaning.key, meaning.subkey, size);
  if (!copy) return;
  *copy = *event;
  keep(keep(keep(keep((uint8_t *)(copy + 1), &copy->verbatim), &copy->payload), &copy->name), &copy->symbol);
}

// Counts a slice in or out. False for an end when none is open.
static bool follow(tc_filter *filter, tc_map *depths, line_meaning meaning) {
  uint32_t depth = tc_map_get(depths, meaning.key, meaning.subkey);
  if (meaning.role == CLOSES && depth <= 1) {
    tc_map_remove(depths, meaning.key, meaning.subkey);
    return depth;
  }
  return tc_map_set(filter->trace->ctx, depths, meaning.key, meaning.subkey,
                    meaning.role == OPENS ? depth + 1 : depth - 1);
}

void tc_filter_kernel_event(void *self, const tc_kernel_event *event) {
  tc_filter *filter = self;
  const tc_selection *selection = filter->selection;
  tc_marker parsed;
  const tc_marker *marker =
      (filter->follows_markers || selection->categories) && tc_marker_parse(event, &parsed) ? &parsed : NULL;
  if (!selects(filter, event, marker)) return;
  line_meaning meaning = filter->follows_markers ? meaning_of(filter, event, marker) : (line_meaning){STANDS_ALONE};
  bool is_slice = meaning.role == OPENS || meaning.role == CLOSES;
  if (event->ts_ns > selection->to_ns) {
    if (!is_slice || follow(filter, &filter->late_markers, meaning) || !follow(filter, &filter->open_markers, meaning))
      return;
  } else {
    if (is_slice) follow(filter, &filter->open_markers, meaning);
    if (event->ts_ns < selection->from_ns) {
      if (meaning.role != STANDS_ALONE) hold(filter, event, meaning);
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
