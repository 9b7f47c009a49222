// Async slices: nestable ones (b, e, n), which share a category and an id, and legacy ones (S, T, p, F), which share a
// name and an id.
#include "base/limits.h"
#include "inspect/check/parts.h"

static void report(tc_check *check, const tc_check_entry *entry, const char *cause) {
  tc_check_report(check, TC_PROBLEM_async_slice_parse_error, entry, cause);
}

// User timing measures named "group:title" share a track by their group, whatever their ids.
static tc_str measure_group(const tc_json_event *event) {
  tc_str name = tc_json_unquote(event->name);
  size_t start = 0;
  for (size_t at = 0; TC_IS_STRING(event->cat, "blink.user_timing") && at < name.size; at++) {
    if (name.data[at] == ':' && at > start) return (tc_str){name.data + start, at - start};
    if (name.data[at] == ':' || name.data[at] == '/') start = at + 1;
  }
  return TC_STR("");
}

void tc_check_async(tc_check *check, tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  bool is_nestable = event->phase == 'b' || event->phase == 'e' || event->phase == 'n';
  uint64_t key;
  entry->facts.thread = tc_check_thread_of(check, event->pid, event->tid);
  if (!event->name.size || (is_nestable && !event->cat.size) || !tc_check_scoped_id(check, entry, &key)) {
    report(check, entry, is_nestable ? "an async event needs cat, name and id" : "an async event needs name and id");
    return;
  }
  tc_str measure = is_nestable ? measure_group(event) : TC_STR("");
  entry->facts.group =
      measure.size ? tc_str_hash(measure, 0) : tc_check_key(check, is_nestable ? event->cat : event->name, key);
  tc_check_keep(check, check->by_time, is_nestable ? TC_GROUP_ASYNC : TC_GROUP_LEGACY_ASYNC, &entry->facts,
                event->text);
}

typedef struct {
  uint64_t name;
  tc_location place;
  // Where the start of its text lies in `examples`.
  size_t example_start;
} open_slice;

typedef struct {
  uint32_t first_thread;
  TC_VEC(open_slice) open;
  tc_buf examples;
  tc_map open_count_by_name;
} nest;

static void pop(tc_check *check, nest *self, bool has_ended) {
  open_slice top = self->open.items[--self->open.count];
  if (!has_ended) {
    tc_check_report_many(check, TC_PROBLEM_async_slice_parse_error, top.place, "a b has no e",
                         tc_str_skip(tc_buf_view(&self->examples), top.example_start), 1);
  }
  self->examples.size = top.example_start;
  uint32_t *count = tc_map_entry(check->ctx, &self->open_count_by_name, top.name, 0);
  if (count && !--*count) tc_map_remove(&self->open_count_by_name, top.name, 0);
}

static void push(tc_check *check, nest *self, const tc_check_entry *entry, uint64_t name) {
  if (self->open.count == TC_MAX_OPEN_SLICES)
    tc_fail(check->ctx, TC_OVER_LIMIT, "more than %d slices are open at once", TC_MAX_OPEN_SLICES);
  uint32_t *count = tc_map_entry(check->ctx, &self->open_count_by_name, name, 0);
  if (!count || !TC_VEC_PUSH(check->ctx, &self->open, (open_slice){name, entry->facts.place, self->examples.size}))
    return;
  ++*count;
  self->examples.ctx = check->ctx;
  tc_buf_put(&self->examples, tc_str_first(entry->event.text, TC_MAX_EXAMPLE_BYTES + 1));
}

static void add_nestable(tc_check *check, void *state, const tc_check_entry *entry) {
  nest *self = state;
  const tc_json_event *event = &entry->event;
  uint64_t name = tc_check_key(check, event->name, 0);
  if (!self->first_thread) self->first_thread = entry->facts.thread;
  tc_check_use_frame(check, entry, event->sf, event->stack);
  if (event->phase == 'n') tc_check_use_frame(check, entry, event->sf, event->stack);
  if (event->phase == 'e' && tc_map_get(&self->open_count_by_name, name, 0)) {
    while (TC_VEC_LAST(&self->open).name != name) pop(check, self, false);
    pop(check, self, true);
    return;
  }
  // An e alone becomes a slice too, from the group's first event on.
  if (event->phase == 'e') report(check, entry, "an e has no b");
  check->counts.asyncSlices++;
  if (!self->open.count) tc_check_use_thread(check, event->phase == 'e' ? self->first_thread : entry->facts.thread);
  if (event->phase == 'b') push(check, self, entry, name);
}

static void finish_nestable(tc_check *check, void *state) {
  nest *self = state;
  while (self->open.count) pop(check, self, false);
  self->first_thread = 0;
}

const tc_group_judge tc_judge_async = {sizeof(nest), add_nestable, finish_nestable};

typedef struct {
  // Of the open slice, or 0.
  uint32_t thread;
  tc_location start_place;
  tc_buf start_text;
  uint64_t steps;
  uint8_t step_phase;
  bool mixes_steps;
} legacy_slice;

static void close_legacy(tc_check *check, legacy_slice *self) {
  if (!self->mixes_steps) {
    check->counts.asyncSlices += 1 + self->steps;
    tc_check_use_thread(check, self->thread);
  }
  *self = (legacy_slice){.start_text = self->start_text};
}

static void add_legacy(tc_check *check, void *state, const tc_check_entry *entry) {
  legacy_slice *self = state;
  uint8_t phase = entry->event.phase;
  if (phase == 'S' && !self->thread) {
    self->thread = entry->facts.thread;
    self->start_place = entry->facts.place;
    tc_check_copy(check, &self->start_text, tc_str_first(entry->event.text, TC_MAX_EXAMPLE_BYTES + 1));
  } else if (phase == 'S' || !self->thread) {
    report(check, entry,
           phase == 'S' ? "an S with this name and id is open already" : "no S with this name and id is open");
  } else if (phase == 'F') {
    close_legacy(check, self);
  } else if (!self->mixes_steps) {
    if (!self->steps++) self->step_phase = phase;
    self->mixes_steps = phase != self->step_phase;
    if (self->mixes_steps) {
      report(check, entry, "a slice has both T and p steps");
    } else if (!entry->event.args.size) {
      tc_check_refuse(check, entry, "a step has no args");
    }
  }
}

static void finish_legacy(tc_check *check, void *state) {
  legacy_slice *self = state;
  if (!self->thread) return;
  tc_check_report_many(check, TC_PROBLEM_async_slice_parse_error, self->start_place, "an S has no F",
                       tc_buf_view(&self->start_text), 1);
  close_legacy(check, self);
}

const tc_group_judge tc_judge_legacy_async = {sizeof(legacy_slice), add_legacy, finish_legacy};
