// Finds the traces in a page. Systrace writes scripts of the class "trace-data", or the string linuxPerfData, and
// trace2html packs them in scripts with the id "viewer-data".
// A zeroed one is at the start of a page.
#pragma once

#include "base/position.h"

typedef enum { TC_HTML_NOTHING, TC_HTML_SCRIPT, TC_HTML_PACKED, TC_HTML_QUOTED } tc_html_find;

typedef struct {
  bool is_inside_line;
  // Of the input at hand, the bytes that are known to be inside the script.
  size_t known;
} tc_html;

bool tc_html_is_page(tc_str start);
// Advances `input` and `position` to the start of the next trace, or as far as it can.
tc_html_find tc_html_seek(tc_html *html, tc_str *input, bool is_last, tc_position *position);
// The start of `input` that is inside the current script. Sets `is_last` if the script ends there.
// Subtract from `known` what is then taken.
tc_str tc_html_script(tc_html *html, tc_str input, bool *is_last);
