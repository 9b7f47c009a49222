#include "input/perf_script/line.h"

#include "base/json_value.h"
#include "base/words.h"

static bool is_number(tc_str word) { return word.size && tc_count_digits(word) == word.size; }

static bool parse_id(tc_str text, uint32_t *id) {
  int64_t value;
  if (!tc_str_to_int(text, &value) || value < -1 || value > INT32_MAX) return false;
  *id = value < 0 ? 0 : (uint32_t)value;
  return true;
}

// "TID" or "PID/TID".
static bool parse_ids(tc_str word, tc_perf_heading *heading) {
  tc_str pid = tc_str_split(&word, '/');
  return parse_id(pid, &heading->pid) && parse_id(word.size ? word : pid, &heading->tid);
}

static bool parse_time(tc_str word, int64_t *ns) {
  const int decimals_of_ns = 9;
  return tc_drop_suffix(&word, TC_STR(":")) && tc_count_digits(word) && tc_contains(word, TC_STR(".")) &&
         tc_decimal_scale(word, decimals_of_ns, ns);
}

static bool is_cpu(tc_str word) {
  return tc_take_prefix(&word, TC_STR("[")) && tc_drop_suffix(&word, TC_STR("]")) && is_number(word);
}

// What follows the time: the period and the event, each of which may be absent.
static void parse_event(tc_str text, tc_perf_heading *heading) {
  tc_str rest = text, word = tc_take_word(&rest);
  if (is_number(word)) word = tc_take_word(&rest);
  bool is_event = tc_drop_suffix(&word, TC_STR(":"));
  heading->event = is_event ? word : TC_STR("");
  heading->rest = tc_trim(is_event ? rest : text);
}

// A comm may hold anything, so this looks for the ids and the time that follow it.
bool tc_perf_heading_parse(tc_str line, tc_perf_heading *heading) {
  tc_str ids = {0};
  for (tc_str rest = line, word; (word = tc_take_word(&rest)).size;) {
    if (ids.size && parse_time(word, &heading->ts_ns) && parse_ids(ids, heading)) {
      heading->comm = tc_trim(tc_str_between(line.data, ids.data));
      parse_event(rest, heading);
      return true;
    }
    if (!is_cpu(word)) ids = word;
  }
  return false;
}

static bool parse_hex(tc_str word, uint64_t *value) {
  *value = 0;
  for (size_t at = 0; at < word.size; at++) {
    if (tc_hex_value(word.data[at]) == 16) return false;
    *value = *value << 4 | tc_hex_value(word.data[at]);
  }
  return word.size && word.size <= 16;
}

// Takes " (PATH)" off the end. Both a path and a C++ name may hold parentheses too.
static tc_str take_path(tc_str *text) {
  if (!tc_str_ends_with(*text, TC_STR(")"))) return TC_STR("");
  size_t start = text->size, depth = 0;
  do {
    start--;
    if (text->data[start] == ')') depth++;
    if (text->data[start] == '(') depth--;
  } while (depth && start);
  if (depth || (start && text->data[start - 1] != ' ')) return TC_STR("");
  tc_str path = {text->data + start + 1, text->size - start - 2};
  *text = tc_trim(tc_str_first(*text, start));
  return path;
}

static tc_str without_offset(tc_str symbol) {
  size_t plus = tc_find_last(symbol, '+');
  tc_str offset = tc_str_skip(symbol, plus);
  uint64_t value;
  return tc_take_prefix(&offset, TC_STR("+0x")) && parse_hex(offset, &value) ? tc_str_first(symbol, plus) : symbol;
}

bool tc_perf_frame_parse(tc_str line, tc_perf_frame *frame) {
  if (!parse_hex(tc_take_word(&line), &frame->address)) return false;
  line = tc_trim(line);
  tc_str path = take_path(&line);
  frame->path = tc_is_among(path, "[unknown] inlined") ? TC_STR("") : path;
  frame->symbol = tc_str_equals(line, TC_STR("[unknown]")) ? TC_STR("") : without_offset(line);
  return true;
}
