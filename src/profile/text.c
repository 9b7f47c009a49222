#include "profile/text.h"

#include <stdarg.h>
#include <stdio.h>

int tc_text_compare(tc_str a, tc_str b) {
  int order = a.size && b.size ? memcmp(a.data, b.data, TC_MIN(a.size, b.size)) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

tc_str tc_text_after_last(tc_str text, uint8_t separator) {
  size_t last = tc_find_last(text, separator);
  return last < text.size ? tc_str_skip(text, last + 1) : text;
}

void tc_text_put(tc_buf *out, const char *format, ...) {
  char text[TC_MAX_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  tc_buf_put(out, tc_str_of(text));
}

tc_str tc_text_join(tc_buf *buf, tc_str first, const char *between, tc_str second) {
  buf->size = 0;
  tc_buf_put(buf, first);
  tc_buf_put(buf, tc_str_of(between));
  tc_buf_put(buf, second);
  return tc_buf_view(buf);
}
