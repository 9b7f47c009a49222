#include "input/systrace/line.h"

#include "base/json_scanner.h"
#include "base/json_value.h"

// A comm has 15 bytes and the flags about 5; these leave room for what tools add, and bound the search.
enum { MAX_PREFIX_BYTES = 512, MAX_FLAGS_BYTES = 16 };

size_t tc_find_newline(tc_str text) {
  size_t at = 0;
  for (; text.size - at >= 8; at += 8) {
    uint64_t word = tc_load_u64(text.data + at) ^ 0x0a0a0a0a0a0a0a0aU;
    uint64_t zeros = (word - 0x0101010101010101U) & ~word & 0x8080808080808080U;
    if (zeros) return at + (size_t)__builtin_ctzll(zeros) / 8;
  }
  return at + tc_str_find(tc_str_skip(text, at), '\n');
}

tc_str tc_trim_start(tc_str text) {
  size_t count = 0;
  while (count < text.size && tc_is_space(text.data[count])) count++;
  return tc_str_skip(text, count);
}

static tc_str trim_end(tc_str text) {
  while (text.size && tc_is_space(text.data[text.size - 1])) text.size--;
  return text;
}

tc_str tc_trim(tc_str text) { return trim_end(tc_trim_start(text)); }

tc_str tc_take_word(tc_str *rest) {
  tc_str word = tc_trim_start(*rest);
  size_t size = 0;
  while (size < word.size && !tc_is_space(word.data[size])) size++;
  *rest = tc_str_skip(word, size);
  return tc_str_first(word, size);
}

static bool drop_last(tc_str *text, uint8_t byte) {
  bool is_there = text->size && text->data[text->size - 1] == byte;
  text->size -= is_there;
  return is_there;
}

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
  text = trim_end(text);
  line->tgid = -1;
  if (drop_last(&text, ')')) {
    if (!take_last_number(&text, &line->tgid)) line->tgid = -1;
    while (drop_last(&text, ' ') || drop_last(&text, '-')) continue;
    if (!drop_last(&text, '(')) return false;
    text = trim_end(text);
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
    if (!tc_str_starts_with(line->body, TC_STR("tracing_mark_write:"))) return;
    line->body = tc_trim_start(tc_str_skip(line->body, marker.size + 1));
    line->event = marker;
  } else if (tc_str_equals(line->event, TC_STR("0"))) {
    line->event = marker;
  }
}

static bool parse_around(tc_str text, size_t bracket, tc_ftrace_line *line) {
  size_t at = bracket + 1;
  for (line->cpu = 0; at < text.size && at < bracket + 7 && tc_is_digit(text.data[at]); at++) {
    line->cpu = line->cpu * 10 + text.data[at] - '0';
  }
  if (at == bracket + 1 || at == text.size || text.data[at] != ']') return false;
  if (!parse_task(tc_str_first(text, bracket), line)) return false;
  tc_str rest = tc_str_skip(text, at + 1);
  tc_str word = tc_take_word(&rest);
  line->flags = tc_str_first(word, 0);
  if (!parse_time(word, &line->ts_ns)) {
    line->flags = word;
    if (word.size > MAX_FLAGS_BYTES || !parse_time(tc_take_word(&rest), &line->ts_ns)) return false;
  }
  parse_event(rest, line);
  return true;
}

bool tc_ftrace_line_parse(tc_str text, tc_ftrace_line *line) {
  for (size_t at = 0; at < TC_MIN(text.size, MAX_PREFIX_BYTES); at++) {
    if (text.data[at] == '[' && parse_around(text, at, line)) return true;
  }
  return false;
}
