// Hands each event to its part, and judges those that need no other event.
#include "inspect/check/parts.h"

static const char COLOURS[] =
    "thread_state_uninterruptible thread_state_iowait thread_state_running thread_state_runnable "
    "thread_state_sleeping thread_state_unknown background_memory_dump light_memory_dump detailed_memory_dump "
    "vsync_highlight_color generic_work good bad terrible black grey white yellow olive rail_response "
    "rail_animation rail_idle rail_load startup heap_dump_stack_frame heap_dump_object_type "
    "heap_dump_child_node_arrow cq_build_running cq_build_passed cq_build_failed cq_build_abandoned "
    "cq_build_attempt_runnig cq_build_attempt_passed cq_build_attempt_failed";

static bool is_code_event(const tc_json_event *event) {
  return TC_IS_STRING(event->name, "JitCodeAdded") || TC_IS_STRING(event->name, "JitCodeMoved");
}

static void check_instant(tc_check *check, const tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  if (is_code_event(event)) return;
  if (!event->s.size || TC_IS_STRING(event->s, "t")) {
    tc_check_thread_instant(check, entry);
  } else if (TC_IS_STRING(event->s, "g") || TC_IS_STRING(event->s, "p")) {
    if (TC_IS_STRING(event->s, "p")) tc_check_process(check, event->pid);
    check->counts.instants++;
  } else {
    tc_check_report(check, TC_PROBLEM_instant_parse_error, entry, "an instant's scope is none of t, p and g");
  }
}

// The first event that has args fixes a counter's series.
static void check_counter(tc_check *check, const tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  uint64_t key = tc_check_key(check, event->id, tc_check_key(check, event->name, tc_check_key(check, event->cat, 0)));
  uint32_t *known = tc_map_entry(check->ctx, &check->counters, key, tc_check_process(check, event->pid));
  if (!known) return;
  check->counts.counters += !*known;
  if (*known <= 1) {
    *known = 1 + (uint32_t)tc_json_count(event->args);
    if (*known == 1) tc_check_report(check, TC_PROBLEM_counter_parse_error, entry, "a counter has no value");
  } else if (!event->args.size) {
    tc_check_refuse(check, entry, "a counter has no args");
  }
  check->counts.counterSamples += *known - 1;
}

static tc_str required_arg(tc_check *check, const tc_check_entry *entry, const char *key) {
  tc_str value = tc_json_get(entry->event.args, key);
  if (!value.size)
    tc_check_report(check, TC_PROBLEM_metadata_parse_error, entry, "a metadata event lacks its argument");
  return value;
}

static void check_metadata(tc_check *check, const tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  tc_str name = event->name;
  if (TC_IS_STRING(name, "process_name") || TC_IS_STRING(name, "process_sort_index") ||
      TC_IS_STRING(name, "process_uptime_seconds")) {
    tc_check_process(check, event->pid);
  } else if (TC_IS_STRING(name, "thread_name") || TC_IS_STRING(name, "thread_sort_index")) {
    tc_check_thread_of(check, event->pid, event->tid);
  } else if (TC_IS_STRING(name, "process_labels")) {
    tc_check_process(check, event->pid);
    tc_str labels = required_arg(check, entry, "labels");
    if (labels.size && !tc_json_is_string(labels)) tc_check_refuse(check, entry, "a process's labels are not a string");
  } else if (TC_IS_STRING(name, "stackFrames")) {
    uint32_t table = tc_check_frame_table(check, event->pid);
    for (tc_json_children each = tc_json_children_of(required_arg(check, entry, "stackFrames")); tc_json_next(&each);) {
      tc_check_add_frame(check, table, each.key, each.value, entry->facts.place);
    }
  } else if (TC_IS_STRING(name, "typeNames")) {
    tc_str names = required_arg(check, entry, "typeNames");
    if (names.size) tc_check_add_type_names(check, entry, names);
  } else if (!TC_IS_STRING(name, "num_cpus") && !TC_IS_STRING(name, "TraceConfig")) {
    tc_check_report(check, TC_PROBLEM_metadata_parse_error, entry, "the metadata's name is unknown");
    return;
  }
  if (!event->args.size) tc_check_refuse(check, entry, "a metadata event has no args");
}

static void check_context(tc_check *check, const tc_check_entry *entry) {
  uint64_t key;
  uint32_t thread = tc_check_thread_of(check, entry->event.pid, entry->event.tid);
  if (!thread) return;
  bool *has_context = &tc_check_thread_at(check, thread)->has_context;
  *has_context |= entry->event.phase == '(';
  if (!tc_check_scoped_id(check, entry, &key) && *has_context) tc_check_refuse(check, entry, "a context has no id");
}

static void check_common_members(tc_check *check, const tc_check_entry *entry) {
  const tc_json_event *event = &entry->event;
  if (event->name.size && !tc_json_is_string(event->name))
    tc_check_refuse(check, entry, "an event's name is not a string");
  if (tc_check_is_truthy(event->cname) && event->phase && strchr("BEXIiRCbenSst", event->phase) &&
      !tc_is_among(tc_json_unquote(event->cname), COLOURS)) {
    tc_check_refuse(check, entry, "cname is not one of the viewer's colours");
  }
}

void tc_check_event(tc_check *check, tc_check_entry *entry) {
  tc_json_event *event = &entry->event;
  entry->facts.serial = ++check->event_count;
  entry->facts.ts_ms = tc_check_ms(event->ts);
  check_common_members(check, entry);
  bool is_stripped = TC_IS_STRING(event->args, "__stripped__");
  if (is_stripped && event->phase != 'T' && event->phase != 'p') event->args.size = 0;
  check->has_timed_events |= event->phase != 'M';
  switch (event->phase) {
    case 'B': tc_check_begin(check, entry); break;
    case 'E': tc_check_end(check, entry); break;
    case 'X':
      if (tc_contains(event->cat, TC_STR("trace_event_overhead"))) break;
      tc_check_complete(check, entry);
      if (event->bind_id.size) tc_check_flow(check, entry);
      break;
    case 'I':
    case 'i':
    case 'R': check_instant(check, entry); break;
    case 'S':
    case 'F': tc_check_legacy_clock_sync(check, entry); __attribute__((fallthrough));
    case 'b':
    case 'e':
    case 'n':
    case 'T':
    case 'p': tc_check_async(check, entry); break;
    case 's':
    case 't':
    case 'f': tc_check_flow(check, entry); break;
    case 'N':
    case 'O':
    case 'D': tc_check_object(check, entry); break;
    case 'P': tc_check_sample(check, entry); break;
    case 'C': check_counter(check, entry); break;
    case 'M':
      if (!is_stripped && !is_code_event(event)) check_metadata(check, entry);
      break;
    case 'v': tc_check_memory_dump(check, entry); break;
    case '(':
    case ')': check_context(check, entry); break;
    case 'c': tc_check_clock_sync(check, entry); break;
    default: tc_check_report(check, TC_PROBLEM_parse_error, entry, "the phase is unknown");
  }
}
