#include "input/json/reader.h"

#include <inttypes.h>

#include "base/json_value.h"

enum { CHILD, CHILD_AFTER_COMMA, COLON, VALUE, SEPARATOR };
enum { NO_TASK, EVENT, MEMBER_KEY, SCALAR, CHILD_KEY, CHILD_VALUE };

// From the functions below: nothing to report yet.
#define GO_ON TC_TEXT_PAUSE

static tc_location place_now(const tc_json_reader *self) { return tc_position_location(self->scanner.position); }

static tc_text_state fail(tc_json_reader *self, tc_status status, tc_location place, const char *cause) {
  if (self->survives_faults) {
    tc_tell(self->ctx, &TC_DAMAGED,
            "the JSON inside the trace was read only up to line %" PRIu64 ", column %" PRIu64 ": %s", place.line,
            place.column, cause);
    self->is_cut = true;
    return TC_TEXT_ENDED;
  }
  tc_fail(self->ctx, status, "%s at line %" PRIu64 ", column %" PRIu64 ": %s",
          status == TC_OVER_LIMIT ? "JSON over a limit" : "broken JSON", place.line, place.column, cause);
  return TC_TEXT_ENDED;
}

static tc_text_state expected(tc_json_reader *self, const char *cause) {
  return fail(self, TC_MALFORMED, place_now(self), cause);
}

static void allow(tc_json_reader *self, const char *cause) {
  if (!self->scanner.liberty.cause) self->scanner.liberty = (tc_json_fault){cause, place_now(self)};
}

static void take(tc_json_reader *self, tc_str *input, size_t size) {
  tc_position_take(self->scanner.position, input, size);
}

static void skip_space(tc_json_reader *self, tc_str *input) {
  for (; input->size && tc_is_space(input->data[0]); take(self, input, 1)) {
    if (input->data[0] == '\n') tc_position_start_line(self->scanner.position, 1);
  }
}

static tc_text_state begin_task(tc_json_reader *self, uint8_t task) {
  self->task = task;
  if (task != CHILD_VALUE || self->levels[self->depth].closer == ']') self->task_place = place_now(self);
  self->has_given_part = false;
  tc_json_scanner_start(&self->scanner, task == EVENT);
  return GO_ON;
}

static tc_text_state give_part(tc_json_reader *self, tc_text_item *item, bool is_last) {
  item->text = tc_buf_view(&self->scanner.out);
  item->key = item->child = TC_STR("");
  item->is_last = is_last;
  self->given = item->text.size;
  return TC_TEXT_PART;
}

static void open_level(tc_json_reader *self, tc_str *input) {
  self->levels[self->depth].expects = SEPARATOR;
  self->levels[++self->depth] = (tc_json_level){input->data[0] == '{' ? '}' : ']', CHILD};
  take(self, input, 1);
}

static tc_text_state close_level(tc_json_reader *self, tc_text_item *item) {
  const tc_json_level *level = &self->levels[self->depth--];
  bool was_member = self->depth && !self->is_in_events;
  self->is_in_events = false;
  if (!was_member) return GO_ON;
  if (!level->has_children) tc_buf_put_byte(&self->scanner.out, level->closer == '}' ? '{' : '[');
  tc_buf_put_byte(&self->scanner.out, level->closer);
  return give_part(self, item, true);
}

static tc_text_state begin_member(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  uint8_t first = input->data[0];
  item->key = tc_json_unquote(tc_buf_view(&self->key));
  item->text = tc_str_first(*input, 1);
  item->place = place_now(self);
  self->is_in_events = tc_str_equals(item->key, TC_STR("traceEvents"));
  if (self->is_in_events && first != '[') return expected(self, "traceEvents must be an array");
  self->is_trace |= self->is_in_events || tc_str_equals(item->key, TC_STR("systemTraceEvents"));
  if (first == '{' || first == '[') {
    open_level(self, input);
  } else {
    begin_task(self, SCALAR);
  }
  return self->is_in_events ? GO_ON : TC_TEXT_MEMBER;
}

static tc_text_state begin_child(tc_json_reader *self, uint8_t first) {
  tc_json_level *level = &self->levels[self->depth];
  if (self->is_in_events)
    return first == '{' ? begin_task(self, EVENT) : expected(self, "an event, in braces, was expected");
  if (level->closer == '}' && first != '"') return expected(self, "a key in double quotes was expected");
  if (self->depth == 1) return begin_task(self, MEMBER_KEY);
  tc_buf_put_byte(&self->scanner.out, level->has_children ? ',' : level->closer == '}' ? '{' : '[');
  self->value_start = 1;
  return begin_task(self, level->closer == '}' ? CHILD_KEY : CHILD_VALUE);
}

// Acts on the next byte outside the values that the scanner reads.
static tc_text_state read_outline(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  tc_json_level *level = &self->levels[self->depth];
  uint8_t byte = input->data[0];
  if (!self->depth) {
    if (level->expects == SEPARATOR) return expected(self, "more text follows the end of the trace");
    if (byte != '{' && byte != '[') return expected(self, "'{' or '[' was expected");
    self->is_trace = self->is_in_events = self->is_array_form = byte == '[';
    open_level(self, input);
    return GO_ON;
  }
  if (level->expects == VALUE)
    return self->depth == 1 ? begin_member(self, input, item) : begin_task(self, CHILD_VALUE);
  if (level->expects == COLON) {
    if (byte != ':') return expected(self, "':' was expected after the key");
    level->expects = VALUE;
  } else if (byte == level->closer) {
    if (level->expects == CHILD_AFTER_COMMA) allow(self, "a comma comes before a closing bracket");
    take(self, input, 1);
    return close_level(self, item);
  } else if (level->expects == SEPARATOR) {
    if (byte != ',')
      return expected(self, level->closer == '}' ? "',' or '}' was expected" : "',' or ']' was expected");
    level->expects = CHILD_AFTER_COMMA;
  } else {
    return begin_child(self, byte);
  }
  take(self, input, 1);
  return GO_ON;
}

static bool is_large_child(const tc_json_reader *self) {
  return self->task == CHILD_VALUE && (self->has_given_part || self->scanner.out.size > TC_MAX_JSON_CHILD_BYTES);
}

static tc_text_state finish_task(tc_json_reader *self, tc_text_item *item) {
  tc_json_level *level = &self->levels[self->depth];
  tc_buf *out = &self->scanner.out;
  bool is_whole = !is_large_child(self);
  uint8_t task = self->task;
  self->task = NO_TASK;
  level->expects = task == MEMBER_KEY || task == CHILD_KEY ? COLON : SEPARATOR;
  item->place = self->task_place;
  switch (task) {
    case EVENT:
      // Writers end with {} so that every real event may have a comma after it.
      if (out->size == 2 && !self->keeps_empty_events) break;
      tc_json_event_from_scanner(&item->event, &self->scanner);
      self->given = out->size;
      return TC_TEXT_EVENT;
    case MEMBER_KEY:
      self->key.size = 0;
      tc_buf_put(&self->key, tc_buf_view(out));
      break;
    case CHILD_KEY:
      tc_buf_put_byte(out, ':');
      self->value_start = out->size;
      return GO_ON;
    case SCALAR: return give_part(self, item, true);
    default:
      level->has_children = true;
      give_part(self, item, false);
      if (is_whole) item->child = tc_str_skip(item->text, self->value_start);
      if (is_whole && level->closer == '}') item->key = (tc_str){out->data + 2, self->value_start - 4};
      return TC_TEXT_PART;
  }
  out->size = 0;
  return GO_ON;
}

static tc_text_state run_task(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  tc_json_scanner *scanner = &self->scanner;
  tc_scan_result result = tc_json_scan(scanner, input);
  if (tc_failed(self->ctx)) return TC_TEXT_ENDED;
  if (scanner->out.size > TC_MAX_JSON_CHILD_BYTES) {
    if (self->task == MEMBER_KEY || self->task == CHILD_KEY)
      return fail(self, TC_OVER_LIMIT, self->task_place, "a key is longer than 1 MB");
    if (scanner->out.size > TC_MAX_JSON_EVENT_BYTES)
      return fail(self, TC_OVER_LIMIT, self->task_place, "an event is larger than 64 MB");
  }
  if (result == TC_SCAN_BROKEN) return fail(self, TC_MALFORMED, scanner->error.place, scanner->error.cause);
  if (result == TC_SCAN_DONE) return finish_task(self, item);
  if ((self->task != SCALAR && !is_large_child(self)) || scanner->out.size < 2) return TC_TEXT_STARVED;
  // A last comma stays behind, so that it can be taken back if the file ends here.
  self->has_given_part = true;
  give_part(self, item, false);
  self->given = item->text.size -= item->text.data[item->text.size - 1] == ',';
  return TC_TEXT_PART;
}

// Closes one open thing with each call.
static tc_text_state read_past_end(tc_json_reader *self, tc_text_item *item) {
  if (self->task || self->depth > self->is_array_form) {
    allow(self, "the file is cut short");
    tc_location place = place_now(self);
    if (!self->is_cut)
      tc_tell(self->ctx, &TC_CUT_SHORT,
              "the JSON is cut short at line %" PRIu64 ", column %" PRIu64 "; it was read up to there", place.line,
              place.column);
    self->is_cut = true;
  }
  if (self->task == SCALAR || is_large_child(self)) {
    tc_json_scanner_close(&self->scanner);
    return finish_task(self, item);
  }
  self->task = NO_TASK;
  self->scanner.out.size = 0;
  if (self->depth) return close_level(self, item);
  if (!self->is_trace) {
    tc_fail(self->ctx, TC_BAD_FORMAT, "the file is JSON, but not a trace: it %s \"traceEvents\" (ERR:fmt)",
            self->is_cut ? "is cut short before any" : "has no");
  }
  return TC_TEXT_ENDED;
}

void tc_json_reader_start(tc_json_reader *reader, tc_ctx *ctx, tc_position *position) {
  reader->ctx = reader->key.ctx = reader->scanner.out.ctx = ctx;
  reader->scanner.position = position;
  reader->levels[0].expects = VALUE;
  reader->is_cut = false;
}

tc_text_state tc_json_reader_next(tc_json_reader *reader, tc_str *input, bool is_last, tc_text_item *item) {
  tc_buf *out = &reader->scanner.out;
  if (reader->given == out->size) {
    out->size = 0;
  } else {
    tc_buf_drop_first(out, reader->given);
  }
  reader->given = 0;
  tc_text_state state = GO_ON;
  while (state == GO_ON) {
    if (reader->is_cut) {
      state = TC_TEXT_STARVED;
    } else if (reader->task) {
      state = run_task(reader, input, item);
    } else {
      skip_space(reader, input);
      state = input->size ? read_outline(reader, input, item) : TC_TEXT_STARVED;
    }
    if (state == TC_TEXT_STARVED && is_last) {
      take(reader, input, input->size);
      state = read_past_end(reader, item);
    }
    if (tc_failed(reader->ctx)) return TC_TEXT_ENDED;
  }
  return state;
}
