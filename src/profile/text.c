#include "profile/text.h"

int tc_text_compare(tc_str a, tc_str b) {
  int order = a.size && b.size ? memcmp(a.data, b.data, TC_MIN(a.size, b.size)) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool tc_text_has_prefix(tc_str text, const char *prefix) { return tc_str_starts_with(text, tc_str_of(prefix)); }

bool tc_text_strip_prefix(tc_str *text, const char *prefix) {
  if (!tc_text_has_prefix(*text, prefix)) return false;
  *text = tc_str_skip(*text, strlen(prefix));
  return true;
}

bool tc_text_strip_suffix(tc_str *text, const char *suffix) {
  if (!tc_str_ends_with(*text, tc_str_of(suffix))) return false;
  text->size -= strlen(suffix);
  return true;
}

tc_str tc_text_after_last(tc_str text, uint8_t separator) {
  size_t start = text.size;
  while (start && text.data[start - 1] != separator) start--;
  return tc_str_skip(text, start);
}

static bool is_blank(uint8_t byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

tc_str tc_text_trim(tc_str text) {
  while (text.size && is_blank(text.data[text.size - 1])) text.size--;
  while (text.size && is_blank(text.data[0])) text = tc_str_skip(text, 1);
  return text;
}

void tc_text_put(tc_buf *out, const char *text) { tc_buf_put(out, tc_str_of(text)); }

tc_str tc_text_join(tc_buf *buf, tc_str first, const char *between, tc_str second) {
  buf->size = 0;
  tc_buf_put(buf, first);
  tc_text_put(buf, between);
  tc_buf_put(buf, second);
  return tc_buf_view(buf);
}
