// Samples: P events, the chunks of V8's CPU profiles, and the children of "samples".
#include "inspect/check/parts.h"

static void count_sample(tc_check *check, uint32_t thread) {
  check->counts.samples++;
  tc_check_use_thread(check, thread);
}

void tc_check_sample(tc_check *check, tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  tc_str data = tc_json_get(event->args, "data");
  bool is_v8 = TC_IS_STRING(event->name, "V8Sample");
  if (!event->name.size) {
    tc_check_refuse(check, entry, "a sample has no name");
  } else if (tc_str_starts_with(event->name, TC_STR("\"Profile"))) {
    if (!data.size) return;
    if (!event->id.size) tc_check_refuse(check, entry, "a profile has no id");
    entry->facts.group = tc_check_typed_key(check, event->id, 0);
    tc_check_keep(check, check->by_time, TC_GROUP_PROFILE, &entry->facts, event->text);
  } else if (is_v8 && !tc_json_get(data, "stack").size) {
    tc_check_refuse(check, entry, "a V8Sample has no args.data.stack");
  } else if (!is_v8 || !TC_IS_STRING(tc_json_get(data, "vm_state"), "js") || tc_json_get(data, "stack").size > 2) {
    count_sample(check, tc_check_thread_of(check, event->pid, event->tid));
  }
}

// The viewer knows a profile by its id alone, so two processes' profiles with one id collide.
typedef struct {
  // Of the event with the start time. They are fixed by the first chunk.
  tc_buf pid, tid;
  bool has_chunk;
  tc_map nodes;
} profile;

static void add_nodes(tc_check *check, profile *self, const tc_check_entry *entry, tc_str nodes) {
  for (tc_json_children each = tc_json_children_of(nodes); tc_json_next(&each);) {
    tc_str id = tc_json_get(each.value, "id");
    // The root is left out, and so are its samples.
    if (tc_str_equals(id, TC_STR("1"))) continue;
    uint32_t *is_known = tc_map_entry(check->ctx, &self->nodes, tc_check_typed_key(check, id, 0), 0);
    if (!is_known) return;
    if (*is_known) tc_check_refuse(check, entry, "two nodes of the profiles with this id share an id");
    *is_known = true;
  }
}

static void add_chunk(tc_check *check, void *state, const tc_check_entry *entry) {
  profile *self = state;
  tc_str data = tc_json_get(entry->event.args, "data"), chunk = tc_json_get(data, "cpuProfile");
  if (!self->has_chunk && tc_json_get(data, "startTime").size) {
    tc_check_copy(check, &self->pid, entry->event.pid.size ? entry->event.pid : TC_STR("undefined"));
    tc_check_copy(check, &self->tid, entry->event.tid.size ? entry->event.tid : TC_STR("undefined"));
  }
  self->has_chunk |= chunk.size > 0;
  add_nodes(check, self, entry, tc_json_get(chunk, "nodes"));
  tc_str samples = tc_json_get(chunk, "samples");
  if (!samples.size) return;
  if (tc_json_count(samples) != tc_json_count(tc_json_get(data, "timeDeltas")))
    tc_check_refuse(check, entry, "samples and timeDeltas differ in length");
  uint32_t thread = self->pid.size ? tc_check_thread_of(check, tc_buf_view(&self->pid), tc_buf_view(&self->tid))
                                   : tc_check_thread_of(check, TC_STR("-1"), TC_STR("-1"));
  for (tc_json_children each = tc_json_children_of(samples); tc_json_next(&each);) {
    if (tc_map_get(&self->nodes, tc_check_typed_key(check, each.value, 0), 0)) count_sample(check, thread);
  }
}

static void finish_profile(tc_check *check, void *state) {
  profile *self = state;
  self->pid.size = 0;
  self->has_chunk = false;
  tc_map_free(check->ctx, &self->nodes);
}

const tc_group_judge tc_judge_profile = {sizeof(profile), add_chunk, finish_profile};

static void add_listed_sample(tc_check *check, void *state, const tc_check_entry *entry) {
  (void)state;
  tc_str tid = entry->event.tid;
  uint32_t thread = check->event_count ? tc_map_get(&check->thread_by_tid, tc_check_key(check, tid, 0), 0)
                                       : tc_check_thread_of(check, tid, tid);
  if (!thread) {
    tc_check_report(check, TC_PROBLEM_sample_import_error, entry, "no event names the sample's thread");
    return;
  }
  if (!tc_check_has_frame(check, TC_GLOBAL_FRAMES, entry->event.sf))
    tc_check_refuse(check, entry, "a sample's frame is not in stackFrames");
  count_sample(check, thread);
}

const tc_group_judge tc_judge_sample = {1, add_listed_sample, NULL};
