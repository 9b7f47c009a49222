#include "input/systrace/line.h"

#include "base/json_value.h"

// A comm has 15 bytes and the flags about 5; these leave room for what tools add, and bound the search.
enum { MAX_PREFIX_BYTES = 512, MAX_FLAGS_BYTES = 16, MAX_GRAPH_FLAGS_BYTES = 6, MAX_CPU_DIGITS = 6 };

static bool drop_last(tc_str *text, uint8_t byte) { return tc_drop_suffix(text, (tc_str){&byte, 1}); }

static bool take_last_number(tc_str *text, int32_t *number) {
  int64_t value = 0, scale = 1;
  for (; text->size && tc_is_digit(text->data[text->size - 1]) && scale <= INT32_MAX; scale *= 10) {
    value += (text->data[--text->size] - '0') * scale;
  }
  *number = (int32_t)value;
  return scale > 1 && value <= INT32_MAX;
}

// From the right, since a comm may hold anything.
static bool parse_task(tc_str text, tc_ftrace_line *line) {
  text = tc_trim_end(text);
  line->tgid = -1;
  if (drop_last(&text, ')')) {
    if (!take_last_number(&text, &line->tgid)) line->tgid = -1;
    while (drop_last(&text, ' ') || drop_last(&text, '-')) continue;
    if (!drop_last(&text, '(')) return false;
    text = tc_trim_end(text);
  }
  if (!take_last_number(&text, &line->tid) || !drop_last(&text, '-')) return false;
  line->comm = tc_trim_start(text);
  return true;
}

// The counter clocks print no point, and their ticks have no unit.
static bool parse_time(tc_str word, int64_t *ns) {
  return drop_last(&word, ':') && tc_str_find(word, '.') < word.size && tc_decimal_scale(word, 9, ns);
}

static void parse_event(tc_str rest, tc_ftrace_line *line) {
  const tc_str marker = TC_STR("tracing_mark_write");
  line->body = rest = tc_trim_start(rest);
  line->event = tc_take_word(&rest);
  if (!drop_last(&line->event, ':')) {
    // Some of Perfetto's lines lack the space after the colon.
    size_t colon = tc_str_find(line->event, ':');
    line->event.size = colon < line->event.size ? colon : 0;
    if (!line->event.size) return;
    rest = tc_str_skip(line->body, colon + 1);
  }
  line->body = tc_trim_start(rest);
  if (tc_str_equals(line->event, TC_STR("print"))) {
    if (!tc_take_prefix(&line->body, TC_STR("tracing_mark_write:"))) return;
    line->body = tc_trim_start(line->body);
    line->event = marker;
  } else if (tc_str_equals(line->event, TC_STR("0"))) {
    line->event = marker;
  }
}

static bool parse_around(tc_str text, size_t bracket, tc_ftrace_line *line) {
  tc_str rest = tc_str_skip(text, bracket + 1);
  int64_t cpu;
  tc_str digits = tc_str_first(rest, tc_count_digits(tc_str_first(rest, MAX_CPU_DIGITS)));
  rest = tc_str_skip(rest, digits.size);
  if (!tc_str_to_int(digits, &cpu) || !tc_take_prefix(&rest, TC_STR("]"))) return false;
  if (!parse_task(tc_str_first(text, bracket), line)) return false;
  line->cpu = (uint32_t)cpu;
  tc_str word = tc_take_word(&rest);
  line->flags = tc_str_first(word, 0);
  if (!parse_time(word, &line->ts_ns)) {
    line->flags = word;
    if (word.size > MAX_FLAGS_BYTES || !parse_time(tc_take_word(&rest), &line->ts_ns)) return false;
  }
  parse_event(rest, line);
  return true;
}

// The tracer shows markers and other events as comments between the calls.
static void parse_graph_comment(tc_str text, tc_ftrace_line *line) {
  parse_event(text, line);
  bool is_marker = text.size == 1 || (text.size && text.data[1] == '|');
  if (!is_marker && line->event.size) return;
  line->event = TC_STR("tracing_mark_write");
  line->body = text;
}

// A call gets the event and the body that trace-cmd prints for it.
static bool parse_graph_line(tc_str text, tc_ftrace_line *line) {
  tc_str time = tc_trim(tc_str_split(&text, '|')), task = tc_str_split(&text, '|');
  int64_t cpu;
  if (!tc_str_to_int(tc_trim(tc_str_split(&task, ')')), &cpu) || cpu < 0 || cpu > INT32_MAX) return false;
  if (!tc_decimal_scale(time, 9, &line->ts_ns) || !parse_task(task, line)) return false;
  line->cpu = (uint32_t)cpu;
  line->flags = tc_str_first(text, 0);
  tc_str after = text, column = tc_trim(tc_str_split(&after, '|'));
  if (after.size && column.size && tc_str_find(column, ' ') == column.size && column.size <= MAX_GRAPH_FLAGS_BYTES) {
    line->flags = column;
    text = after;
  }
  line->body = tc_trim(text);
  tc_str call = tc_ftrace_graph_call(line->body);
  if (tc_take_prefix(&call, TC_STR("/* ")) && tc_drop_suffix(&call, TC_STR("*/"))) {
    parse_graph_comment(tc_trim(call), line);
    return true;
  }
  line->event = tc_str_starts_with(call, TC_STR("}")) ? TC_STR("funcgraph_exit") : TC_STR("funcgraph_entry");
  return call.size;
}

tc_str tc_ftrace_graph_call(tc_str body) {
  size_t bar = tc_str_find(body, '|');
  bool has_duration_column = bar < body.size && !tc_str_starts_with(body, TC_STR("/*"));
  return tc_trim(has_duration_column ? tc_str_skip(body, bar + 1) : body);
}

bool tc_ftrace_line_parse(tc_str text, tc_ftrace_line *line) {
  for (size_t at = 0; at < TC_MIN(text.size, MAX_PREFIX_BYTES); at++) {
    if (text.data[at] == '[' && parse_around(text, at, line)) return true;
  }
  return parse_graph_line(text, line);
}
