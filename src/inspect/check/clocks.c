// Clock sync. The viewer refuses a trace whose events and system trace have clocks that no marker links.
#include "inspect/check/parts.h"

typedef enum { LEGACY_CHROME, MONOTONIC, MAC, WIN_TIME, WIN_QPC, FTRACE, BATTOR, SYSTRACE, TELEMETRY, UNKNOWN } domain;
enum { IN_EVENTS = 1, IN_SYSTEM_TRACE = 2 };

struct tc_check_clocks {
  domain of_events, of_system_trace;
  tc_location domain_place;
  tc_map sides_by_sync_id;
  bool has_event_marker, has_shared_marker, has_monotonic_marker;
  // The two halves of an old marker.
  bool has_start, has_finish;
};

tc_check_clocks *tc_check_clocks_create(tc_ctx *ctx) {
  tc_check_clocks *self = TC_NEW(ctx, tc_check_clocks);
  if (self) self->of_system_trace = FTRACE;
  return self;
}

static domain domain_named(tc_str name) {
  static const char *const NAMES[] = {[LEGACY_CHROME] = "UNKNOWN_CHROME_LEGACY",
                                      [MONOTONIC] = "LINUX_CLOCK_MONOTONIC",
                                      [MAC] = "MAC_MACH_ABSOLUTE_TIME",
                                      [WIN_TIME] = "WIN_ROLLOVER_PROTECTED_TIME_GET_TIME",
                                      [WIN_QPC] = "WIN_QPC",
                                      [FTRACE] = "LINUX_FTRACE_GLOBAL",
                                      [BATTOR] = "BATTOR",
                                      [SYSTRACE] = "SYSTRACE",
                                      [TELEMETRY] = "TELEMETRY"};
  domain found = LEGACY_CHROME;
  while (found < UNKNOWN && !tc_str_equals(name, tc_str_of(NAMES[found]))) found++;
  return found;
}

void tc_check_clock_domain(tc_check *check, tc_str name, tc_location place) {
  if (!tc_check_is_truthy(name)) return;
  check->clocks->of_events = domain_named(tc_json_unquote(name));
  check->clocks->domain_place = place;
}

static void add_marker(tc_check *check, uint32_t side, tc_str id, tc_location place) {
  uint32_t *sides = tc_map_entry(check->ctx, &check->clocks->sides_by_sync_id, tc_str_hash(id, 0), 0);
  if (!sides) return;
  if (*sides & side) tc_check_refuse_at(check, place, "one clock has two sync markers with one id", id);
  *sides |= side;
  check->clocks->has_event_marker |= side == IN_EVENTS;
  check->clocks->has_shared_marker |= *sides == (IN_EVENTS | IN_SYSTEM_TRACE);
}

void tc_check_clock_sync(tc_check *check, const tc_check_entry *entry) {
  tc_str id = tc_json_get(entry->event.args, "sync_id");
  if (id.size) {
    add_marker(check, IN_EVENTS, tc_json_unquote(id), entry->facts.place);
  } else {
    tc_check_report(check, entry->event.args.size ? TC_PROBLEM_clock_sync_parse_error : TC_PROBLEM_refusal, entry,
                    "a clock sync has no args.sync_id");
  }
}

void tc_check_legacy_clock_sync(tc_check *check, const tc_check_entry *entry) {
  tc_check_clocks *self = check->clocks;
  tc_str name = tc_json_unquote(entry->event.name);
  if (!tc_take_prefix(&name, TC_STR("ClockSyncEvent."))) return;
  self->has_start |= entry->event.phase == 'S';
  self->has_finish |= entry->event.phase == 'F';
  if (self->has_start && self->has_finish) add_marker(check, IN_EVENTS, name, entry->facts.place);
}

void tc_check_system_line(tc_check *check, const tc_text_item *item) {
  tc_str text = item->text;
  if (tc_take_prefix(&text, TC_STR("# clock_type="))) check->clocks->of_system_trace = domain_named(text);
  if (item->line_kind != TC_LINE_EVENT) return;
  check->counts.systemTraceLines++;
  tc_str body = item->line.body;
  if (!tc_take_prefix(&body, TC_STR("trace_event_clock_sync: "))) return;
  tc_str word = tc_take_word(&body);
  check->clocks->has_monotonic_marker |= tc_str_starts_with(word, TC_STR("parent_ts="));
  if (tc_take_prefix(&word, TC_STR("name="))) add_marker(check, IN_SYSTEM_TRACE, word, check->system_trace_place);
}

void tc_check_finish_clocks(tc_check *check) {
  const tc_check_clocks *self = check->clocks;
  if (self->has_event_marker && self->of_events == UNKNOWN) {
    tc_check_refuse_at(check, self->domain_place, "the viewer does not know the clock-domain", TC_STR(""));
  }
  // A trace that names no clock is taken to be on whichever of Chrome's clocks is needed.
  bool is_linked = self->has_shared_marker || self->of_events == self->of_system_trace ||
                   (self->has_monotonic_marker && self->of_events <= MONOTONIC) ||
                   (self->of_events == LEGACY_CHROME && self->of_system_trace <= WIN_QPC);
  if (!is_linked && check->counts.systemTraceLines && check->has_timed_events) {
    tc_check_refuse_at(check, check->system_trace_place, "no clock sync marker links the system trace to the events",
                       TC_STR(""));
  }
}
