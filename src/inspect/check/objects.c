// Object lifetimes (N, O, D), and the implicit snapshots inside snapshots: members with an id such as "Layer/0x1".
#include "base/json_text.h"
#include "base/limits.h"
#include "inspect/check/parts.h"

// Keeps an implicit snapshot as an event without a phase, for the judge of its own id.
static void keep_implicit(tc_check *check, const tc_check_entry *container, tc_str snapshot, tc_str id) {
  tc_str text = tc_json_is_string(id) ? tc_json_unquote(id) : TC_STR("");
  // Neither the name nor the id may be empty.
  tc_str but_last = tc_str_first(text, text.size ? text.size - 1 : 0);
  size_t slash = tc_find_last(but_last, '/');
  if (!slash || slash == but_last.size) {
    tc_check_refuse(check, container, "an id inside a snapshot is not of the form name/id");
    return;
  }
  tc_buf event = tc_buf_make(check->ctx);
  TC_BUF_PUT(&event, "{\"id\":\"");
  tc_buf_put(&event, tc_str_skip(text, slash + 1));
  TC_BUF_PUT(&event, "\",\"name\":");
  tc_json_put_string(&event, tc_str_first(text, slash));
  tc_str base_type = tc_json_get(snapshot, "base_type"), category = tc_json_get(snapshot, "cat");
  if (category.size || container->event.cat.size) {
    TC_BUF_PUT(&event, ",\"cat\":");
    tc_buf_put(&event, category.size ? category : container->event.cat);
  }
  TC_BUF_PUT(&event, ",\"args\":{\"snapshot\":{\"base_type\":");
  tc_buf_put(&event, base_type.size ? base_type : TC_STR("null"));
  TC_BUF_PUT(&event, "}}}");
  tc_check_entry entry = {container->facts};
  tc_json_event_parse(&entry.event, tc_buf_view(&event));
  entry.event.phase = 'O';
  entry.event.pid = container->event.pid;
  entry.event.scope = container->event.scope;
  if (tc_check_scoped_id(check, &entry, &entry.facts.group))
    tc_check_keep(check, check->by_time, TC_GROUP_OBJECT, &entry.facts, entry.event.text);
  tc_buf_free(&event);
}

static void find_implicit(tc_check *check, const tc_check_entry *container, tc_str value, unsigned depth) {
  if (depth == TC_MAX_NESTING) return;
  for (tc_json_children each = tc_json_children_of(value); tc_json_next(&each);) {
    if (tc_str_equals(each.key, TC_STR("id"))) {
      if (depth) {
        keep_implicit(check, container, value, each.value);
      } else {
        tc_check_refuse(check, container, "a snapshot has a member named id");
      }
    }
    find_implicit(check, container, each.value, depth + 1);
  }
}

void tc_check_object(tc_check *check, tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  tc_check_thread_of(check, event->pid, event->tid);
  if (!event->name.size) tc_check_report(check, TC_PROBLEM_object_parse_error, entry, "an object has no name");
  bool has_id = tc_check_scoped_id(check, entry, &entry->facts.group);
  tc_str snapshot = tc_json_get(event->args, "snapshot");
  if (!has_id) {
    // The viewer warns, goes on, and warns again when that fails.
    tc_check_report_many(check, TC_PROBLEM_object_parse_error, entry->facts.place, "an object has no id", event->text,
                         2);
  } else if (event->phase == 'O' && (!snapshot.size || tc_str_equals(snapshot, TC_STR("null")))) {
    tc_check_report(check, TC_PROBLEM_object_parse_error, entry, "an O has no args.snapshot");
  } else {
    tc_check_keep(check, check->by_time, TC_GROUP_OBJECT, &entry->facts, event->text);
    if (event->phase == 'O') find_implicit(check, entry, snapshot, 0);
  }
}

typedef struct {
  bool is_alive, has_snapshot;
  uint64_t name, base_type, category;
  double snapshot_ms;
} object;

// The viewer keeps a snapshot that it then finds to be of another category or base type.
static const char *add_snapshot(tc_check *check, object *self, const tc_check_entry *entry, object named) {
  tc_str snapshot = tc_json_get(entry->event.args, "snapshot");
  tc_str base_type = tc_json_get(snapshot, "base_type"), category = tc_json_get(snapshot, "cat");
  bool has_base_type = tc_check_is_truthy(base_type);
  if (has_base_type) named.base_type = tc_check_key(check, base_type, 0);
  if (tc_check_is_truthy(category)) named.category = tc_check_key(check, category, 0);
  if (!self->is_alive) *self = named;
  if (self->has_snapshot && self->snapshot_ms == entry->facts.ts_ms) return "an object has two snapshots at one time";
  bool fits_base = !has_base_type || named.base_type == self->base_type;
  if (tc_check_is_truthy(entry->event.name) && named.name != self->name) {
    if (!has_base_type || !fits_base) return "a snapshot has another type than its object";
    self->name = named.name;
  }
  self->has_snapshot = true;
  self->snapshot_ms = entry->facts.ts_ms;
  check->counts.objectSnapshots++;
  bool fits = fits_base && named.category == self->category && named.name == self->name;
  return fits ? NULL : "a snapshot has another category or type than its object";
}

static void add(tc_check *check, void *state, const tc_check_entry *entry) {
  object *self = state;
  uint64_t name = tc_check_key(check, entry->event.name, 0);
  object named = {true, false, name, name, tc_check_key(check, entry->event.cat, 0)};
  const char *cause = NULL;
  if (entry->event.phase == 'D') {
    if (self->is_alive && (named.category != self->category || name != self->base_type))
      cause = "a D has another category or type than its object";
    self->is_alive = false;
  } else if (entry->event.phase != 'N') {
    cause = add_snapshot(check, self, entry, named);
  } else if (self->is_alive) {
    cause = "an object is created while another with its id is alive";
  } else {
    *self = named;
  }
  if (cause)
    tc_check_report(check, entry->event.phase ? TC_PROBLEM_object_parse_error : TC_PROBLEM_object_snapshot_parse_error,
                    entry, cause);
}

static void finish(tc_check *check, void *state) {
  (void)check;
  ((object *)state)->is_alive = false;
}

const tc_group_judge tc_judge_object = {sizeof(object), add, finish};
