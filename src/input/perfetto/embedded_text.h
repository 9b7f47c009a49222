// Decodes the JSON events and the ftrace text that old Chrome traces carry in `chrome_events` packets, cut anywhere.
#pragma once

#include "timeline/trace.h"

typedef struct tc_embedded_text tc_embedded_text;

tc_embedded_text *tc_embedded_text_create(tc_trace *trace, bool wants_events);
// Takes a ChromeEventBundle's `legacy_json_trace` items of type USER_TRACE, and its `legacy_ftrace_output`.
void tc_embedded_text_decode(tc_embedded_text *text, tc_str chrome_events);
void tc_embedded_text_finish(tc_embedded_text *text);
