#include "inspect/check/model.h"

#include <math.h>

#include "base/limits.h"
#include "base/numbers.h"

void tc_check_copy(tc_check *check, tc_buf *buf, tc_str text) {
  buf->ctx = check->ctx;
  buf->size = 0;
  tc_buf_put(buf, text);
}

void tc_check_report_many(tc_check *check, tc_problem problem, tc_location place, const char *cause, tc_str example,
                          uint64_t count) {
  tc_problem_tally *tally = &check->problems[problem];
  bool is_earlier =
      place.line != tally->place.line ? place.line < tally->place.line : place.column < tally->place.column;
  if (!tally->count || is_earlier) {
    size_t size = TC_MIN(example.size, TC_MAX_EXAMPLE_BYTES);
    while (size && size < example.size && tc_is_continuation(example.data[size])) size--;
    tally->place = place;
    tally->cause = cause;
    tc_check_copy(check, &tally->example, tc_str_first(example, size));
    if (size < example.size) TC_BUF_PUT(&tally->example, "...");
  }
  tally->count += count;
}

static bool is_short_integer(tc_str text) { return text.size <= 15 && tc_count_digits(text) == text.size; }

// The seed is fixed, so that the result never varies. One pair of ids in about 2^60 is taken for one id.
uint64_t tc_check_key(tc_check *check, tc_str value, uint64_t seed) {
  uint8_t digits[TC_NUMBER_ROOM];
  double number;
  if (!value.size) {
    value = TC_STR("undefined");
  } else if (tc_json_is_string(value)) {
    value = tc_json_text(value, &check->scratch);
  } else if (!is_short_integer(value) && tc_json_double(value, &number) && isfinite(number)) {
    bool is_whole = fabs(number) < 9e18 && number == floor(number);
    value = tc_str_between(digits, is_whole ? tc_print_int(digits, (int64_t)number) : tc_print_double(digits, number));
  }
  return tc_str_hash(value, seed * 0x9e3779b97f4a7c15U);
}

uint64_t tc_check_typed_key(tc_check *check, tc_str value, uint64_t seed) {
  return tc_check_key(check, value, ~seed * 2 + tc_json_is_string(value));
}

bool tc_check_is_truthy(tc_str value) {
  double number;
  if (tc_json_is_string(value)) return value.size > 2;
  if (tc_json_double(value, &number)) return number != 0;
  return value.size && value.data[0] != 'f' && value.data[0] != 'n';
}

double tc_check_ms(tc_str microseconds) {
  double number;
  // Dividing by 1000 rounds otherwise, and a flow at the very end of a slice would fare differently.
  return tc_json_double(microseconds, &number) ? number * (1e-6 / 1e-3) : (double)NAN;
}

int64_t tc_check_time_key(double ms) {
  int64_t bits;
  memcpy(&bits, &ms, sizeof bits);
  return bits < 0 ? -(bits & INT64_MAX) : bits;
}

uint32_t tc_check_process(tc_check *check, tc_str pid) {
  if (!pid.size) tc_check_refuse(check, check->current, "an event has no pid");
  uint32_t *process = tc_map_entry(check->ctx, &check->process_by_pid, tc_check_key(check, pid, 0), 0);
  if (process && !*process) *process = (uint32_t)++check->counts.processes;
  return process ? *process : 0;
}

uint32_t tc_check_thread_of(tc_check *check, tc_str pid, tc_str tid) {
  uint64_t pid_key = tc_check_key(check, pid, 0), tid_key = tc_check_key(check, tid, 0);
  uint32_t known = tc_map_get(&check->thread_by_ids, pid_key, tid_key);
  if (known) return known;
  if (check->threads.count == TC_MAX_THREADS)
    return tc_fail(check->ctx, TC_OVER_LIMIT, "the trace has more than %d threads", TC_MAX_THREADS);
  tc_check_thread thread = {.process = tc_check_process(check, pid),
                            .open_args = tc_buf_make(check->ctx),
                            .latest_ms = -INFINITY,
                            .last_start_ms = -INFINITY,
                            .covered_until_ms = -INFINITY};
  if (!TC_VEC_PUSH(check->ctx, &check->threads, thread)) return 0;
  tc_map_set(check->ctx, &check->thread_by_ids, pid_key, tid_key, check->threads.count);
  tc_map_set(check->ctx, &check->thread_by_tid, tid_key, 0, check->threads.count);
  return check->threads.count;
}

void tc_check_use_thread(tc_check *check, uint32_t thread) {
  if (!thread || tc_check_thread_at(check, thread)->is_used) return;
  tc_check_thread_at(check, thread)->is_used = true;
  check->counts.threads++;
}

bool tc_check_scoped_id(tc_check *check, const tc_check_entry *entry, uint64_t *key) {
  const tc_json_event *event = &entry->event;
  tc_str id = event->id;
  bool is_local = false;
  if (event->id2.size) {
    id = tc_json_get(event->id2, "global");
    is_local = !id.size;
    if (is_local) id = tc_json_get(event->id2, "local");
    if (event->id.size || !id.size)
      tc_check_refuse(check, entry, "an event needs either id, or id2 with a local or a global id");
  }
  *key =
      tc_check_key(check, id, tc_check_key(check, tc_check_is_truthy(event->scope) ? event->scope : TC_STR("ptr"), 0));
  // Objects always belong to their process.
  if (is_local || event->phase == 'N' || event->phase == 'O' || event->phase == 'D')
    *key = tc_check_key(check, event->pid, *key);
  return id.size;
}

void tc_check_merge_args(tc_check *check, const tc_check_entry *entry, tc_str earlier) {
  if (earlier.size <= 2 || entry->event.args.size <= 2) return;
  for (tc_json_children each = tc_json_children_of(earlier); each.is_object && tc_json_next(&each);) {
    tc_map_set(check->ctx, &check->merged_keys, tc_str_hash(each.key, 0), entry->facts.serial, 1);
  }
  for (tc_json_children each = tc_json_children_of(entry->event.args); each.is_object && tc_json_next(&each);) {
    if (!tc_map_get(&check->merged_keys, tc_str_hash(each.key, 0), entry->facts.serial)) continue;
    tc_check_report(check, TC_PROBLEM_arg_merge_error, entry, "an end repeats an argument of its beginning");
  }
  if (check->merged_keys.count > 1000) tc_map_free(check->ctx, &check->merged_keys);
}

void tc_check_keep(tc_check *check, tc_store *store, tc_group_kind kind, const tc_check_facts *facts, tc_str text) {
  uint8_t *at = tc_store_reserve(store, sizeof *facts + text.size);
  if (!at) return;
  memcpy(at, facts, sizeof *facts);
  // The kind takes the key's last three bits, so that a group is all of one kind. The sign bit stays clear.
  int64_t group_key = (int64_t)((facts->group >> 4) << 3 | kind);
  int64_t key = store == check->by_group ? group_key : tc_check_time_key(facts->ts_ms);
  tc_store_commit(store, key, kind, tc_copy(at + sizeof *facts, text.data, text.size));
}
