#include "input/systrace/reader.h"

static bool is_banner(tc_str text) {
  static const tc_str STARTS[] = {TC_STR_INIT("capturing trace"), TC_STR_INIT("TRACE:"), TC_STR_INIT("version = "),
                                  TC_STR_INIT("cpus=")};
  for (size_t index = 0; index < TC_COUNT_OF(STARTS); index++) {
    if (tc_str_starts_with(text, STARTS[index])) return true;
  }
  return tc_str_equals(text, TC_STR("done")) ||
         (tc_str_starts_with(text, TC_STR("CPU ")) && tc_str_ends_with(text, TC_STR(" is empty")));
}

static bool starts_process_dump(tc_str text) {
  if (tc_str_equals(text, TC_STR("PROCESS DUMP"))) return true;
  return tc_str_equals(tc_take_word(&text), TC_STR("USER")) && tc_str_equals(tc_take_word(&text), TC_STR("PID"));
}

static tc_line_kind classify(tc_line_reader *self, tc_text_item *item) {
  // A comm may start with '#', but it is indented, unless it is as long as a comm can be.
  if (!tc_str_starts_with(item->text, TC_STR("# ")) && tc_ftrace_line_parse(item->text, &item->line)) {
    self->is_in_process_dump = false;
    self->event_count++;
    return TC_LINE_EVENT;
  }
  tc_str text = tc_trim(item->text);
  if (!text.size) return TC_LINE_HEADER;
  if (text.data[0] == '#' || is_banner(text)) {
    self->is_in_process_dump = false;
    return TC_LINE_HEADER;
  }
  self->is_in_process_dump |= starts_process_dump(text);
  return self->is_in_process_dump ? TC_LINE_PROCESS_DUMP : TC_LINE_OTHER;
}

tc_text_state tc_line_reader_next(tc_line_reader *reader, tc_str *input, bool is_last, tc_position *position,
                                  tc_text_item *item) {
  if (reader->has_quote_ended || (is_last && !input->size)) return TC_TEXT_ENDED;
  tc_str unsearched = tc_str_skip(tc_str_first(*input, TC_MAX_LINE_BYTES + 1), reader->searched);
  size_t size = reader->searched + tc_find_newline(unsearched);
  item->is_last = size <= TC_MAX_LINE_BYTES;
  if (item->is_last && size == input->size && !is_last) {
    reader->searched = size;
    return TC_TEXT_STARVED;
  }
  if (!item->is_last) {
    size = TC_MAX_LINE_BYTES;
    while (size > TC_MAX_LINE_BYTES - 3 && tc_is_continuation(input->data[size])) size--;
  }
  item->text = tc_str_first(*input, size);
  item->place = tc_position_location(position);
  tc_position_take(position, input, TC_MIN(size + item->is_last, input->size));
  if (item->is_last) {
    tc_position_start_line(position, 0);
    while (tc_drop_suffix(&item->text, TC_STR("\r"))) continue;
    if (reader->is_quoted && !tc_drop_suffix(&item->text, TC_STR("\\n\\"))) {
      reader->has_quote_ended =
          tc_drop_suffix(&item->text, TC_STR("\\n\";")) || tc_drop_suffix(&item->text, TC_STR("\";"));
    }
  }
  item->line_kind = item->is_last && !reader->is_in_long_line ? classify(reader, item) : TC_LINE_OTHER;
  reader->is_in_long_line = !item->is_last;
  reader->searched = 0;
  return TC_TEXT_LINE;
}
