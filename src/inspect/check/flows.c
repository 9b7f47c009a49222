// Flows: s, t and f events, which share a category, name and id; and slices that share a bind_id.
#include "inspect/check/parts.h"

void tc_check_flow(tc_check *check, tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  bool is_slice = event->phase == 'X', is_bound = tc_check_is_truthy(event->bind_id);
  entry->facts.thread = tc_check_thread_of(check, event->pid, event->tid);
  if (!event->name.size || (!is_slice && !event->id.size)) {
    tc_check_report(check, TC_PROBLEM_flow_slice_parse_error, entry, "a flow event needs name and id");
  } else if (is_slice != is_bound) {
    if (is_bound) tc_check_refuse(check, entry, "an s, t or f has a bind_id");
  } else if (is_slice && !event->flow_in.size && !event->flow_out.size) {
    tc_check_report(check, TC_PROBLEM_flow_slice_parse_error, entry, "a bind_id needs flow_in or flow_out");
  } else if (entry->facts.thread) {
    uint64_t name_and_category = tc_check_typed_key(check, event->cat, tc_check_key(check, event->name, 1));
    entry->facts.group =
        is_slice ? tc_check_key(check, event->bind_id, 0) : tc_check_typed_key(check, event->id, name_and_category);
    tc_check_keep(check, check->by_time, TC_GROUP_FLOW, &entry->facts, event->text);
  }
}

typedef struct {
  bool has_start;
  // With bind_id, one start may have many ends.
  bool has_ended;
  tc_check_entry start;
  tc_buf start_text;
} flow;

static void start_flow(tc_check *check, flow *self, const tc_check_entry *entry) {
  self->has_start = true;
  self->has_ended = false;
  tc_check_copy(check, &self->start_text, entry->event.text);
  self->start.facts = entry->facts;
  tc_json_event_parse(&self->start.event, tc_buf_view(&self->start_text));
  tc_check_use_frame(check, entry, entry->event.sf, entry->event.stack);
}

static void end_flow(tc_check *check, flow *self, const tc_check_entry *entry) {
  if (self->has_ended) tc_check_use_frame(check, &self->start, self->start.event.sf, self->start.event.stack);
  self->has_ended = true;
  check->counts.flows++;
  tc_check_use_frame(check, entry, entry->event.sf, entry->event.stack);
  tc_check_merge_args(check, entry, self->start.event.args);
}

static void add_bound_slice(tc_check *check, flow *self, const tc_check_entry *entry) {
  bool goes_out = tc_check_is_truthy(entry->event.flow_out);
  if (!goes_out || tc_check_is_truthy(entry->event.flow_in)) {
    if (!self->has_start) {
      tc_check_report(check, TC_PROBLEM_flow_slice_ordering_error, entry, "a flow comes in that has not gone out");
      return;
    }
    end_flow(check, self, entry);
  }
  if (goes_out) start_flow(check, self, entry);
}

static void add_step_or_finish(tc_check *check, flow *self, const tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  if (event->phase == 'f' && event->bp.size && !TC_IS_STRING(event->bp, "e")) {
    tc_check_report(check, TC_PROBLEM_flow_slice_bind_point_error, entry, "bp is not \"e\"");
    return;
  }
  if (event->phase == 'f' && !event->bp.size && !event->cat.size)
    tc_check_refuse(check, entry, "an f has neither bp nor cat");
  bool binds_to_enclosing = event->phase == 't' || event->bp.size || tc_contains(event->cat, TC_STR("input")) ||
                            tc_contains(event->cat, TC_STR("ipc.flow"));
  self->has_start = false;
  if (binds_to_enclosing ? entry->facts.is_in_slice : entry->facts.has_later_slice) {
    end_flow(check, self, entry);
    if (event->phase == 't') start_flow(check, self, entry);
  } else {
    tc_check_report(check, TC_PROBLEM_flow_slice_end_error, entry, "a flow ends at no slice");
  }
}

static void add(tc_check *check, void *state, const tc_check_entry *entry) {
  flow *self = state;
  if (entry->event.phase == 'X') {
    add_bound_slice(check, self, entry);
  } else if (entry->event.phase != 's') {
    if (self->has_start) {
      add_step_or_finish(check, self, entry);
    } else {
      tc_check_report(check, TC_PROBLEM_flow_slice_ordering_error, entry, "a flow goes on that has not started");
    }
  } else if (self->has_start || !entry->facts.is_in_slice) {
    tc_check_report(check, TC_PROBLEM_flow_slice_start_error, entry,
                    self->has_start ? "a flow with this id is open already" : "a flow starts in no slice");
  } else {
    start_flow(check, self, entry);
  }
}

static void finish(tc_check *check, void *state) {
  (void)check;
  ((flow *)state)->has_start = false;
}

const tc_group_judge tc_judge_flow = {sizeof(flow), add, finish};
