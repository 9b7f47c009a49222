#include "output/systrace/line.h"

// A line end would forge a line, and an escape would run as a command in a terminal.
static size_t harmless_length(tc_str text) {
  const uint8_t escape = 0x1b;
  size_t length = 0;
  while (length < text.size && text.data[length] != '\n' && text.data[length] != '\r' && text.data[length] != escape)
    length++;
  return length;
}

uint8_t *tc_line_print_special(tc_line *line, uint8_t *at, tc_str text) {
  tc_str rest = tc_str_first(text, tc_str_find(text, 0));
  bool has_nul = rest.size < text.size;
  for (;;) {
    tc_str part = tc_str_first(rest, harmless_length(rest));
    at = line->is_json ? tc_json_print_escaped(at, part) : tc_copy(at, part.data, part.size);
    if (part.size == rest.size) break;
    *at++ = ' ';
    rest = tc_str_skip(rest, part.size + 1);
  }
  if (has_nul) tc_line_cut_at(line, at);
  return at;
}

void tc_line_put(tc_line *line, tc_str text) {
  uint8_t *at = tc_buf_reserve(line->out, line->is_json ? tc_json_room(text) : text.size);
  if (at) tc_buf_commit(line->out, tc_line_print(line, at, text));
}

void tc_line_apply_cut(tc_line *line) {
  if (line->cut_at) line->out->size = TC_MIN(line->cut_at, line->out->size);
  line->cut_at = 0;
}
