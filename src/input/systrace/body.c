#include "input/systrace/body.h"

#include "base/words.h"

tc_str tc_ftrace_take_field(tc_str *rest, tc_str key, tc_str until) {
  size_t start = tc_str_search(*rest, key);
  if (start == rest->size) return TC_STR("");
  tc_str value = tc_str_skip(*rest, start + key.size);
  *rest = tc_str_skip(value, tc_str_search(value, until));
  return tc_str_first(value, value.size - rest->size);
}

// COMM:PID [PRIO] REST
typedef struct {
  tc_str comm, pid, prio, rest;
} task;

static bool parse_task(tc_str text, task *parsed) {
  size_t bracket = tc_find_last(text, '[');
  tc_str head = tc_trim(tc_str_first(text, bracket));
  size_t colon = tc_find_last(head, ':');
  *parsed = (task){tc_str_first(head, colon), tc_str_skip(head, colon + 1), .rest = tc_str_skip(text, bracket + 1)};
  parsed->prio = tc_str_split(&parsed->rest, ']');
  int64_t number;
  return tc_str_to_int(parsed->pid, &number) && tc_str_to_int(parsed->prio, &number);
}

static void put_task(tc_buf *out, tc_str prefix, const task *from) {
  const tc_str parts[] = {prefix,    TC_STR("comm="), from->comm, TC_STR(" "),     prefix,    TC_STR("pid="),
                          from->pid, TC_STR(" "),     prefix,     TC_STR("prio="), from->prio};
  for (size_t index = 0; index < TC_COUNT_OF(parts); index++) tc_buf_put(out, parts[index]);
}

bool tc_ftrace_respell(tc_buf *out, tc_str event, tc_str body) {
  task first, next;
  if (tc_str_equals(event, TC_STR("sched_switch"))) {
    if (tc_str_starts_with(body, TC_STR("prev_comm="))) return false;
    size_t arrow = tc_str_search(body, TC_STR(" ==> "));
    if (!parse_task(tc_str_first(body, arrow), &first) || !parse_task(tc_str_skip(body, arrow + 4), &next))
      return false;
    put_task(out, TC_STR("prev_"), &first);
    TC_BUF_PUT(out, " prev_state=");
    tc_buf_put(out, tc_trim(first.rest));
    TC_BUF_PUT(out, " ==> ");
    put_task(out, TC_STR("next_"), &next);
    return true;
  }
  if (!tc_str_starts_with(event, TC_STR("sched_wakeup")) || tc_str_starts_with(body, TC_STR("comm=")) ||
      !parse_task(body, &first))
    return false;
  size_t cpu = tc_str_search(first.rest, TC_STR(" CPU:"));
  put_task(out, TC_STR(""), &first);
  tc_buf_put(out, tc_str_first(first.rest, cpu));
  if (cpu < first.rest.size) TC_BUF_PUT(out, " target_cpu=");
  tc_buf_put(out, tc_str_skip(first.rest, cpu + sizeof " CPU:" - 1));
  return true;
}
