#include "input/json/search.h"

#include "base/words.h"

// Whether `text` starts with these one-byte tokens, with or without white space before each.
static bool starts_with_tokens(tc_str text, const char *tokens) {
  for (; *tokens; tokens++) {
    text = tc_trim_start(text);
    if (!tc_take_prefix(&text, (tc_str){(const uint8_t *)tokens, 1})) return false;
  }
  return true;
}

// The two members that hold events are never passed over, whatever the brackets say.
static bool is_key_of_events(tc_str text) {
  if (tc_take_prefix(&text, TC_STR("\"traceEvents\""))) return starts_with_tokens(text, ":[");
  return tc_take_prefix(&text, TC_STR("\"systemTraceEvents\"")) && starts_with_tokens(text, ":\"");
}

// From after a string's opening quote.
static tc_str take_string(tc_str *text) {
  size_t size = 0;
  while (size < text->size && text->data[size] != '"') size += text->data[size] == '\\' ? 2 : 1;
  tc_str inside = tc_str_first(*text, size);
  *text = tc_str_skip(*text, size + 1);
  return inside;
}

// From inside an object. If that shows nothing, `text` is left after its end.
static tc_json_opening judge_by_keys(tc_str *text) {
  for (size_t depth = 1; text->size;) {
    uint8_t byte = text->data[0];
    *text = tc_str_skip(*text, 1);
    if (byte == '{' || byte == '[') depth++;
    if ((byte == '}' || byte == ']') && !--depth) return TC_OPENS_OTHER;
    if (byte != '"') continue;
    tc_str key = take_string(text);
    if (depth > 1 || !starts_with_tokens(*text, ":")) continue;
    if (tc_str_equals(key, TC_STR("ph"))) return TC_OPENS_EVENT;
    if (tc_is_among(key, "traceEvents systemTraceEvents")) break;
  }
  return TC_OPENS_TRACE;
}

// Whether `text`, which follows a closing bracket, may be the other members of the trace's outermost object.
static bool may_be_members(tc_str text) {
  if (!starts_with_tokens(text, ",\"")) return false;
  tc_json_opening opening = judge_by_keys(&text);
  bool is_nested = starts_with_tokens(text, "}") || starts_with_tokens(text, "]") || starts_with_tokens(text, ",");
  return opening == TC_OPENS_TRACE || (opening == TC_OPENS_OTHER && !is_nested);
}

static void count_bracket(tc_json_search *search, tc_str ahead) {
  uint8_t byte = ahead.data[0];
  if (!search->open) return;
  if (byte == (search->closer == '}' ? '{' : '[')) search->open++;
  if (byte != search->closer) return;
  // A stray bracket inside an event must not end the list of them.
  bool may_end_events = search->previous == '}' || search->previous == ',' || search->is_at_line_start;
  if (search->open > 1 || ((may_end_events || !search->is_in_events) && may_be_members(tc_str_skip(ahead, 1))))
    search->open--;
}

tc_json_find tc_json_search_next(tc_json_search *search, tc_str *input, bool is_last, tc_position *position) {
  while (input->size >= TC_JSON_PEEK_BYTES || (is_last && input->size)) {
    tc_str ahead = tc_str_first(*input, TC_JSON_PEEK_BYTES);
    uint8_t byte = ahead.data[0];
    if (byte == '{' && !search->has_tried && starts_with_tokens(ahead, "{\"")) return TC_FOUND_OBJECT;
    bool follows_member = search->is_in_object && !search->open && search->previous == ',';
    if (byte == '"' && (follows_member || is_key_of_events(ahead))) return TC_FOUND_MEMBER;
    count_bracket(search, ahead);
    search->has_tried = false;
    if (!tc_is_space(byte)) search->previous = byte;
    if (!tc_is_space(byte) || byte == '\n') search->is_at_line_start = byte == '\n';
    tc_position_take_lines(position, input, 1);
  }
  return TC_FOUND_NOTHING;
}

tc_json_opening tc_json_opening_of(tc_str text, uint64_t *read_bytes) {
  if (text.data[0] == '[') {
    return starts_with_tokens(text, "[{") || starts_with_tokens(text, "[]") ? TC_OPENS_TRACE : TC_OPENS_OTHER;
  }
  tc_str rest = tc_str_skip(text, 1);
  tc_json_opening opening = judge_by_keys(&rest);
  *read_bytes += text.size - rest.size;
  return opening;
}
