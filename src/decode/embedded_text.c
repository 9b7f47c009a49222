#include "decode/embedded_text.h"

#include "fields.h"

struct tc_embedded_text {
  tc_trace *trace;
};

tc_embedded_text *tc_embedded_text_create(tc_trace *trace, bool wants_events) {
  (void)wants_events;
  tc_embedded_text *text = TC_NEW(trace->ctx, tc_embedded_text);
  if (text) text->trace = trace;
  return text;
}

void tc_embedded_text_decode(tc_embedded_text *text, tc_str chrome_events) {
  if (tc_find_field(chrome_events, PB_ChromeEventBundle_legacy_json_trace).number ||
      tc_find_field(chrome_events, PB_ChromeEventBundle_legacy_ftrace_output).number) {
    tc_warn(text->trace->ctx, "JSON or ftrace text inside the trace is left out");
  }
}

void tc_embedded_text_finish(tc_embedded_text *text) { (void)text; }
