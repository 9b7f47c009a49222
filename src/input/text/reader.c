#include "input/text/reader.h"

#include "base/json_value.h"
#include "input/json/reader.h"
#include "input/systrace/html.h"
#include "input/systrace/reader.h"
#include "input/text/packed.h"

static const tc_anomaly TEXT_ABOVE = {"text_above_json", "banners above the JSON, skipped", TC_CAVEAT};

// The readers see no more than this at once, beyond the longest line and the value that is being read, which bounds a
// step and the size of a part.
enum { PAUSE_BYTES = 256 << 10, VIEW_BYTES = TC_MAX_LINE_BYTES + PAUSE_BYTES };

typedef enum { UNOPENED, MARKUP, SCRIPT_START, JSON, LINES, PACKED, FINISHED } section;

struct tc_text_reader {
  tc_ctx *ctx;
  tc_input *input;
  bool has_input_ended;
  tc_position position;
  // Since the last pause.
  size_t taken_bytes;
  section section;
  bool is_page;
  bool is_inner;
  // Apart from lines.
  bool has_trace;
  tc_html html;
  tc_packed_script packed;
  tc_json_reader json;
  tc_line_reader lines;
  // The string systemTraceEvents, unescaped, from the line that is next.
  struct {
    bool is_open, has_started, has_ended;
    tc_buf text;
    size_t taken;
    tc_position position;
    tc_location place;
  } system;
};

// From the functions below: nothing to report yet.
#define GO_ON TC_TEXT_PAUSE

tc_text_reader *tc_text_reader_create(tc_ctx *ctx, tc_input *input) {
  tc_text_reader *self = TC_NEW(ctx, tc_text_reader);
  if (!self) return NULL;
  self->ctx = self->system.text.ctx = ctx;
  self->input = input;
  self->position.line = 1;
  return self;
}

tc_text_reader *tc_text_reader_create_inner(tc_ctx *ctx, tc_input *input) {
  tc_text_reader *self = tc_text_reader_create(ctx, input);
  if (self) self->is_inner = true;
  return self;
}

void tc_text_reader_destroy(tc_text_reader *reader) {
  tc_json_reader_free(&reader->json);
  tc_buf_free(&reader->system.text);
  tc_free(reader->ctx, reader);
}

void tc_text_reader_keep_empty_events(tc_text_reader *reader) { reader->json.keeps_empty_events = true; }

tc_format tc_text_reader_format(const tc_text_reader *reader) {
  return tc_input_format(reader->packed.input ? reader->packed.input : reader->input);
}

tc_json_fault tc_text_reader_liberty(const tc_text_reader *reader) { return reader->json.scanner.liberty; }
tc_location tc_text_reader_system_trace_place(const tc_text_reader *reader) { return reader->system.place; }

static void start_lines(tc_text_reader *self, bool is_quoted) {
  self->lines = (tc_line_reader){.is_quoted = is_quoted, .event_count = self->lines.event_count};
}

static void start_section(tc_text_reader *self, section next) {
  self->section = next;
  self->has_trace |= next == JSON || next == PACKED;
  self->json.has_content |= self->lines.event_count > 0;
  if (next == JSON) tc_json_reader_start(&self->json, self->ctx, &self->position);
  if (next == LINES) start_lines(self, false);
}

static void skip_json_banner(tc_text_reader *self) {
  tc_str start = tc_str_first(tc_input_window(self->input), TC_SNIFF_BYTES);
  size_t size = tc_sniff_json_banner(start);
  if (!size) return;
  tc_position_take_lines(&self->position, &start, size);
  tc_input_consume(self->input, size);
  tc_tell(self->ctx, &TEXT_ABOVE, "the JSON starts on line %d; the text above it was skipped",
          (int)self->position.line);
}

TC_NOINLINE static void start_file(tc_text_reader *self) {
  tc_format format = tc_input_format(self->input);
  if (!tc_format_is_text(format)) tc_input_refuse(self->input);
  if (format == TC_FORMAT_JSON) skip_json_banner(self);
  const tc_str byte_order_mark = TC_STR("\xef\xbb\xbf");
  if (tc_str_starts_with(tc_input_window(self->input), byte_order_mark))
    tc_input_consume(self->input, byte_order_mark.size);
  self->is_page = tc_html_is_page(tc_str_first(tc_input_window(self->input), TC_SNIFF_BYTES / 2));
  start_section(self, self->is_page ? MARKUP : format == TC_FORMAT_JSON ? JSON : LINES);
}

TC_NOINLINE static tc_text_state next_system_line(tc_text_reader *self, tc_text_item *item) {
  tc_str rest = tc_str_skip(tc_buf_view(&self->system.text), self->system.taken);
  tc_text_state state = tc_line_reader_next(&self->lines, &rest, self->system.has_ended, &self->system.position, item);
  self->system.taken = self->system.text.size - rest.size;
  self->system.is_open = state != TC_TEXT_ENDED;
  return state;
}

TC_NOINLINE static void add_system_text(tc_text_reader *self, const tc_text_item *part) {
  tc_str inside = tc_str_skip(part->text, !self->system.has_started);
  inside.size -= part->is_last && inside.size;
  tc_buf_drop_first(&self->system.text, self->system.taken);
  tc_json_unescape(&self->system.text, inside);
  self->system.taken = 0;
  self->system.has_started = true;
  self->system.has_ended = part->is_last;
}

static tc_text_state next_in_json(tc_text_reader *self, tc_str *view, bool is_last, tc_text_item *item) {
  if (self->system.is_open && next_system_line(self, item) == TC_TEXT_LINE) return TC_TEXT_LINE;
  tc_text_state state = tc_json_reader_next(&self->json, view, is_last, item);
  if (state == TC_TEXT_MEMBER && item->text.data[0] == '"' && tc_str_equals(item->key, TC_STR("systemTraceEvents"))) {
    start_lines(self, false);
    self->system.is_open = true;
    self->system.place = item->place;
    self->system.has_started = self->system.has_ended = false;
    self->system.position = (tc_position){.line = 1};
    return GO_ON;
  }
  if (state != TC_TEXT_PART || !self->system.is_open) return state;
  add_system_text(self, item);
  return GO_ON;
}

// A line of ftrace text may start with a bracket too.
TC_NOINLINE static tc_text_state choose_script_section(tc_text_reader *self, tc_str view, bool is_last) {
  const size_t lookahead_bytes = 256;
  if (view.size < lookahead_bytes && !is_last) return TC_TEXT_STARVED;
  tc_str start = tc_trim_start(tc_str_first(view, lookahead_bytes));
  bool is_array = tc_take_prefix(&start, TC_STR("["));
  start = tc_trim_start(start);
  bool is_json = tc_str_starts_with(start, TC_STR("{")) || (is_array && tc_str_starts_with(start, TC_STR("]")));
  start_section(self, is_json ? JSON : LINES);
  return GO_ON;
}

TC_NOINLINE static tc_text_state seek_in_page(tc_text_reader *self, tc_str *view, bool is_last) {
  tc_html_find found = tc_html_seek(&self->html, view, is_last, &self->position);
  if (!found) return is_last ? TC_TEXT_ENDED : TC_TEXT_STARVED;
  if (found == TC_HTML_PACKED && self->is_inner) return GO_ON;
  start_section(self, found == TC_HTML_QUOTED ? LINES : found == TC_HTML_PACKED ? PACKED : SCRIPT_START);
  start_lines(self, found == TC_HTML_QUOTED);
  return GO_ON;
}

TC_NOINLINE static tc_text_state next_in_packed(tc_text_reader *self, tc_str *view, bool is_last, tc_text_item *item) {
  tc_text_state state = tc_packed_script_next(&self->packed, self->ctx, view, is_last, &self->position, item);
  item->may_repeat = true;
  if (state == TC_TEXT_PAUSE) self->taken_bytes = PAUSE_BYTES;
  return state;
}

TC_NOINLINE static void end_section(tc_text_reader *self) {
  self->section = self->is_page && self->section != MARKUP ? MARKUP : FINISHED;
  if (self->section == FINISHED && self->is_page && !self->has_trace && !self->lines.event_count) {
    tc_fail(self->ctx, TC_BAD_FORMAT, "the file is an HTML page with no systrace data in it (ERR:fmt)");
  }
}

static tc_text_state read_window(tc_text_reader *self, tc_text_item *item) {
  tc_str window = tc_input_window(self->input);
  size_t view_bytes = self->json.held + VIEW_BYTES;
  tc_str view = tc_str_first(window, view_bytes);
  bool is_last = self->has_input_ended && view.size == window.size;
  bool is_script = self->is_page && self->section != MARKUP && !self->lines.is_quoted;
  if (is_script) view = tc_html_script(&self->html, view, &is_last);
  bool is_page_cut = self->is_page && self->section == LINES && self->has_input_ended && !window.size;
  size_t offered = view.size;
  tc_text_state state;
  switch (self->section) {
    case JSON: state = next_in_json(self, &view, is_last, item); break;
    case LINES: state = tc_line_reader_next(&self->lines, &view, is_last, &self->position, item); break;
    case PACKED: state = next_in_packed(self, &view, is_last, item); break;
    case SCRIPT_START: state = choose_script_section(self, view, is_last); break;
    default: state = seek_in_page(self, &view, is_last);
  }
  bool is_last_line = state == TC_TEXT_LINE && self->section == LINES && !self->is_page && is_last && !view.size;
  if (is_last_line && window.data[window.size - 1] != '\n') {
    tc_tell(self->ctx, &TC_CUT_SHORT, "the last line has no line end, so the file may be cut short");
  }
  tc_input_consume(self->input, offered - view.size);
  self->taken_bytes += offered - view.size;
  if (is_script) self->html.known -= offered - view.size;
  if (state == TC_TEXT_ENDED) {
    if (is_page_cut) tc_tell(self->ctx, &TC_CUT_SHORT, "the page is cut short; it was read up to there");
    end_section(self);
    return GO_ON;
  }
  if (state != TC_TEXT_STARVED) return state;
  if (window.size > view_bytes) return GO_ON;
  tc_input_state filled = tc_input_fill(self->input);
  self->has_input_ended = filled == TC_INPUT_ENDED;
  // A wrapping can take long to give little.
  if (filled == TC_INPUT_READY) self->taken_bytes = PAUSE_BYTES;
  return filled == TC_INPUT_STARVED ? TC_TEXT_STARVED : GO_ON;
}

tc_text_state tc_text_reader_next(tc_text_reader *reader, tc_text_item *item) {
  if (reader->section == UNOPENED) {
    tc_input_state state = tc_input_open(reader->input);
    if (state != TC_INPUT_READY) return state == TC_INPUT_STARVED ? TC_TEXT_STARVED : TC_TEXT_ENDED;
    start_file(reader);
  }
  while (reader->section != FINISHED && !tc_failed(reader->ctx)) {
    if (reader->taken_bytes >= PAUSE_BYTES) {
      reader->taken_bytes = 0;
      return TC_TEXT_PAUSE;
    }
    tc_text_state state = read_window(reader, item);
    if (state != GO_ON) return state;
  }
  return TC_TEXT_ENDED;
}
