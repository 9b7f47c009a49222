#include "input/perfetto/embedded_text.h"

#include "fields.h"
#include "input/json/reader.h"
#include "input/systrace/reader.h"
#include "input/text/decoding.h"

// Each buffer holds what its reader could not yet take.
struct tc_embedded_text {
  tc_text_input input;
  tc_json_reader json;
  tc_line_reader lines;
  tc_position json_position, line_position;
  tc_buf json_text, line_text;
  bool is_used;
};

tc_embedded_text *tc_embedded_text_create(tc_trace *trace, bool wants_events) {
  tc_embedded_text *text = TC_NEW(trace->ctx, tc_embedded_text);
  if (!text) return NULL;
  text->input = tc_text_input_make(trace, wants_events);
  text->json_text = text->line_text = tc_buf_make(trace->ctx);
  text->json_position.line = 1;
  tc_json_reader_start(&text->json, trace->ctx, &text->json_position);
  text->json.survives_faults = true;
  TC_BUF_PUT(&text->json_text, "[");
  return text;
}

static void read_text(tc_embedded_text *text, bool is_last) {
  tc_text_item item;
  tc_str rest = tc_buf_view(&text->json_text);
  while (tc_json_reader_next(&text->json, &rest, is_last, &item) == TC_TEXT_EVENT)
    tc_text_input_add_event(&text->input, &item.event);
  tc_buf_drop_first(&text->json_text, text->json_text.size - (text->json.is_cut ? 0 : rest.size));
  rest = tc_buf_view(&text->line_text);
  while (tc_line_reader_next(&text->lines, &rest, is_last, &text->line_position, &item) == TC_TEXT_LINE)
    tc_text_input_add_line(&text->input, &item);
  tc_buf_drop_first(&text->line_text, text->line_text.size - rest.size);
}

void tc_embedded_text_decode(tc_embedded_text *text, tc_str chrome_events) {
  tc_cursor cursor = tc_cursor_over(chrome_events);
  for (tc_field field; tc_cursor_next_cold(&cursor, &field);) {
    if (field.number == PB_ChromeEventBundle_legacy_ftrace_output) tc_buf_put(&text->line_text, field.bytes);
    if (field.number == PB_ChromeEventBundle_legacy_json_trace &&
        tc_find_field(field.bytes, PB_ChromeLegacyJsonTrace_type).value ==
            PB_ChromeLegacyJsonTrace_TraceType_USER_TRACE) {
      tc_buf_put(&text->json_text, tc_find_field(field.bytes, PB_ChromeLegacyJsonTrace_data).bytes);
    }
  }
  text->is_used = true;
  read_text(text, false);
}

void tc_embedded_text_finish(tc_embedded_text *text) {
  // A small trace would notice the time that compiling the readers takes.
  if (text->is_used) read_text(text, true);
}
