#include "input/systrace/html.h"

#include "base/words.h"

// Enough for the indentation and the opening tag.
enum { LOOKAHEAD_BYTES = 256 };

bool tc_html_is_page(tc_str start) {
  start = tc_trim_start(start);
  return tc_starts_with_any_case(start, TC_STR("<!")) || tc_starts_with_any_case(start, TC_STR("<html")) ||
         tc_starts_with_any_case(start, TC_STR("<head")) || tc_starts_with_any_case(start, TC_STR("<script"));
}

// Only at the start of a line, since the page's own code mentions the openings.
static tc_html_find find_opening(tc_str line, size_t *size) {
  tc_str text = tc_trim_start(line);
  tc_str tag = tc_str_first(text, tc_str_find(text, '>'));
  if (tc_starts_with_any_case(tag, TC_STR("<script ")) && tag.size < text.size) {
    bool is_packed = tc_contains(tag, TC_STR("id=\"viewer-data\""));
    if (!is_packed && !tc_contains(tag, TC_STR("class=\"trace-data\""))) return TC_HTML_NOTHING;
    *size = line.size - text.size + tag.size + 1;
    return is_packed ? TC_HTML_PACKED : TC_HTML_SCRIPT;
  }
  if (!tc_str_starts_with(text, TC_STR("var linuxPerfData = \"\\"))) return TC_HTML_NOTHING;
  *size = line.size;
  return TC_HTML_QUOTED;
}

tc_html_find tc_html_seek(tc_html *html, tc_str *input, bool is_last, tc_position *position) {
  tc_html_find found = TC_HTML_NOTHING;
  while (input->size && !found) {
    size_t size = tc_find_newline(*input);
    bool ends_line = size < input->size;
    if (!html->is_inside_line) {
      if (!ends_line && !is_last && size < LOOKAHEAD_BYTES) break;
      found = find_opening(tc_str_first(*input, TC_MIN(size, LOOKAHEAD_BYTES)), &size);
      ends_line &= !found;
    }
    tc_position_take(position, input, size + ends_line);
    if (ends_line) tc_position_start_line(position, 0);
    html->is_inside_line = !ends_line;
  }
  html->known = 0;
  return found;
}

tc_str tc_html_script(tc_html *html, tc_str input, bool *is_last) {
  const tc_str closing = TC_STR("</script>");
  for (; html->known < input.size; html->known++) {
    if (input.data[html->known] != '<') continue;
    tc_str rest = tc_str_skip(input, html->known);
    if (rest.size < closing.size && !*is_last) break;
    if (tc_starts_with_any_case(rest, closing)) {
      *is_last = true;
      break;
    }
  }
  return tc_str_first(input, html->known);
}
