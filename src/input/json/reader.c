#include "input/json/reader.h"

#include <inttypes.h>

#include "base/json_value.h"
#include "input/json/repair.h"

static const tc_anomaly INVALID_UTF8 = {"json_invalid_utf8",
                                        "characters in JSON strings were not UTF-8, and became U+FFFD"};
static const tc_anomaly NOT_FINITE = {"json_number_not_finite",
                                      "NaN or infinite numbers, which JSON lacks, became strings", TC_CAVEAT};

enum { CHILD, CHILD_AFTER_COMMA, COLON, VALUE, SEPARATOR };
enum { NO_TASK, EVENT, MEMBER_KEY, SCALAR, CHILD_KEY, CHILD_VALUE };

// How far a repair looks past its fault, and a new trace is looked into.
enum { LOOKAHEAD_BYTES = 64 << 10 };
// Of one value, with its white space.
enum { MAX_HELD_BYTES = 4 * TC_MAX_JSON_EVENT_BYTES };
// How often the file may be read again in all, for its faults. This keeps recovery linear.
enum { MAX_REREADINGS = 8 };

// From the functions below: nothing to report yet.
#define GO_ON TC_TEXT_PAUSE

static tc_location place_now(const tc_json_reader *self) { return tc_position_location(self->scanner.position); }
static tc_json_fault fault_here(const tc_json_reader *self, const char *cause) {
  return (tc_json_fault){cause, place_now(self)};
}

static void take(tc_json_reader *self, tc_str *input, size_t size) {
  tc_position_take(self->scanner.position, input, size);
}

static void skip_space(tc_json_reader *self, tc_str *input) {
  for (; input->size && tc_is_space(input->data[0]); take(self, input, 1)) {
    if (input->data[0] == '\n') tc_position_start_line(self->scanner.position, 1);
  }
}

// ---- Faults

static const char *separator_expected(uint8_t closer) {
  return closer == '}' ? "',' or '}' was expected" : "',' or ']' was expected";
}

static void allow(tc_json_reader *self, tc_json_fault fault) {
  if (!self->scanner.liberty.cause) self->scanner.liberty = fault;
}

static void tally(tc_json_reader *self, tc_json_fault fault, uint64_t *count) {
  allow(self, fault);
  if (!self->damage.first.cause) self->damage.first = fault;
  ++*count;
}

static void note_repair(tc_json_reader *self, tc_json_fault fault) { tally(self, fault, &self->damage.repaired); }

static void start_search(tc_json_reader *self) {
  bool is_in_value = self->depth == 2;
  self->damage.is_lost = true;
  self->damage.search = (tc_json_search){.is_in_object = self->depth && !self->is_array_form,
                                         .closer = self->levels[self->depth].closer,
                                         .open = is_in_value,
                                         .is_in_events = self->is_in_events};
}

static tc_text_state skip_from(tc_json_reader *self, tc_json_fault fault) {
  tally(self, fault, &self->damage.skipped);
  start_search(self);
  return GO_ON;
}

static tc_text_state expected(tc_json_reader *self, const char *cause) {
  return skip_from(self, fault_here(self, cause));
}

static void end_search(tc_json_reader *self) {
  if (self->damage.doubt.cause) tally(self, self->damage.doubt, &self->damage.skipped);
  self->damage.doubt.cause = NULL;
  self->damage.is_lost = false;
}

static tc_text_state stop_at_limit(tc_json_reader *self, const char *cause) {
  tc_location place = self->child_place;
  if (self->survives_faults) {
    tc_tell(self->ctx, &TC_DAMAGED,
            "the JSON inside the trace was read only up to line %" PRIu64 ", column %" PRIu64 ": %s", place.line,
            place.column, cause);
    self->is_cut = true;
  } else {
    tc_fail(self->ctx, TC_OVER_LIMIT, "JSON over a limit at line %" PRIu64 ", column %" PRIu64 ": %s", place.line,
            place.column, cause);
  }
  return TC_TEXT_ENDED;
}

static void report_damage(tc_json_reader *self) {
  const tc_json_damage *damage = &self->damage;
  tc_location place = damage->first.place;
  if (damage->skipped && !self->has_content && !self->survives_faults) {
    tc_fail(self->ctx, TC_MALFORMED, "broken JSON at line %" PRIu64 ", column %" PRIu64 ": %s", place.line,
            place.column, damage->first.cause);
  } else if (damage->first.cause) {
    tc_tell(self->ctx, &TC_DAMAGED,
            "the JSON has broken parts, %" PRIu64 " repaired and %" PRIu64 " skipped; the first is at line %" PRIu64
            ", column %" PRIu64 ": %s",
            damage->repaired, damage->skipped, place.line, place.column, damage->first.cause);
  }
}

// ---- Values, which the scanner reads

static tc_text_state begin_task(tc_json_reader *self, uint8_t task) {
  self->task = task;
  self->task_start = *self->scanner.position;
  if (task != CHILD_VALUE || self->levels[self->depth].closer == ']') self->child_place = place_now(self);
  self->value_start = self->scanner.out.size;
  self->has_given_part = self->is_streamed = false;
  self->result = TC_SCAN_NEEDS_MORE;
  tc_json_scanner_start(&self->scanner, task == EVENT);
  return GO_ON;
}

static void release(tc_json_reader *self, tc_str *input) {
  *input = tc_str_skip(*input, self->held);
  self->held = 0;
}

static bool may_reread(tc_json_reader *self) {
  tc_json_damage *damage = &self->damage;
  damage->reached_offset = TC_MAX(damage->reached_offset, self->scanner.position->offset);
  return damage->reread_bytes <= MAX_REREADINGS * (damage->reached_offset + LOOKAHEAD_BYTES);
}

// Goes back to the start of the value, since a broken one may have swallowed the events after it.
static void abandon_task(tc_json_reader *self, tc_str *input) {
  if (may_reread(self)) {
    self->damage.reread_bytes += TC_MIN(self->held, (size_t)TC_MAX_JSON_EVENT_BYTES);
    self->damage.search.has_tried = true;
    *self->scanner.position = self->task_start;
    self->held = 0;
  }
  release(self, input);
  self->task = NO_TASK;
  self->scanner.out.size = 0;
}

static tc_text_state give_part(tc_json_reader *self, tc_text_item *item, bool is_last) {
  item->text = tc_buf_view(&self->scanner.out);
  item->key = item->child = TC_STR("");
  item->is_last = is_last;
  self->given = item->text.size;
  return TC_TEXT_PART;
}

// One that is given in several parts.
static bool is_large_value(const tc_json_reader *self) {
  bool is_large = self->has_given_part || self->scanner.out.size > TC_MAX_JSON_CHILD_BYTES;
  return is_large && (self->task == CHILD_VALUE || self->task == SCALAR);
}

static void enter_events(tc_json_reader *self) {
  self->is_bare |= !self->depth;
  self->is_array_form |= !self->depth;
  self->depth = self->is_array_form ? 1 : 2;
  self->levels[self->depth - 1].expects = SEPARATOR;
  self->levels[self->depth] = (tc_json_level){']', CHILD};
  self->is_trace = self->is_in_events = true;
}

static tc_text_state give_event(tc_json_reader *self, tc_text_item *item) {
  if (self->damage.is_lost) {
    end_search(self);
    enter_events(self);
  }
  self->levels[self->depth].expects = SEPARATOR;
  self->has_content = true;
  item->place = self->child_place;
  return TC_TEXT_EVENT;
}

// An event must be in `item` already.
static tc_text_state finish_task(tc_json_reader *self, tc_text_item *item) {
  tc_json_level *level = &self->levels[self->depth];
  tc_buf *out = &self->scanner.out;
  bool is_whole = !is_large_value(self);
  uint8_t task = self->task;
  self->task = NO_TASK;
  tc_count_many(self->ctx, &INVALID_UTF8, self->scanner.invalid_characters);
  tc_count_many(self->ctx, &NOT_FINITE, self->scanner.non_finite_numbers);
  level->expects = task == MEMBER_KEY || task == CHILD_KEY ? COLON : SEPARATOR;
  item->place = self->child_place;
  switch (task) {
    case EVENT:
      // Writers end with {} so that every real event may have a comma after it.
      if (out->size == 2 && !self->keeps_empty_events) break;
      self->given = out->size;
      return give_event(self, item);
    case MEMBER_KEY:
      self->key.size = 0;
      tc_buf_put(&self->key, tc_buf_view(out));
      break;
    case CHILD_KEY: tc_buf_put_byte(out, ':'); return GO_ON;
    case SCALAR: return give_part(self, item, true);
    default:
      level->has_children = true;
      give_part(self, item, false);
      if (is_whole) item->child = tc_str_skip(item->text, self->value_start);
      // The text starts with a bracket or a comma, and the key has its quotes and a colon.
      if (is_whole && level->closer == '}') item->key = (tc_str){out->data + 2, self->value_start - 4};
      return TC_TEXT_PART;
  }
  out->size = 0;
  return GO_ON;
}

// A repair must not turn a damaged time into a string.
static bool is_sound(const tc_json_event *event) {
  int64_t ns;
  return event->phase && (!event->ts.size || tc_json_time_ns(event->ts, &ns)) &&
         (!event->dur.size || tc_json_time_ns(event->dur, &ns));
}

// If the value can be mended, this takes it, and the scanner has read the result. An event is then in `item`.
static bool repair_value(tc_json_reader *self, tc_str *input, tc_json_fault fault, tc_text_item *item) {
  tc_json_scanner *scanner = &self->scanner;
  if (self->is_streamed || is_large_value(self) || !may_reread(self)) return false;
  size_t size;
  tc_str text = tc_str_first(*input, self->held + LOOKAHEAD_BYTES);
  bool is_mended = tc_json_repair(&self->repaired, text, self->levels[self->depth].closer, &size);
  self->damage.reread_bytes += size;
  if (!is_mended) return false;
  allow(self, fault);
  tc_position *position = scanner->position, unused = {0};
  tc_str repaired = tc_buf_view(&self->repaired);
  scanner->position = &unused;
  scanner->out.size = self->value_start;
  tc_json_scanner_start(scanner, self->task == EVENT);
  is_mended = tc_json_scan(scanner, &repaired) == TC_SCAN_DONE && !tc_failed(self->ctx);
  scanner->position = position;
  if (is_mended && self->task == EVENT) tc_json_event_from_scanner(&item->event, scanner);
  if (!is_mended || (self->task == EVENT && !is_sound(&item->event))) return false;
  *position = self->task_start;
  tc_position_take_lines(position, input, size);
  self->held = 0;
  note_repair(self, fault);
  return true;
}

static tc_text_state skip_event(tc_json_reader *self, tc_str *input, tc_json_fault fault) {
  tc_json_damage *damage = &self->damage;
  uint64_t offset = self->scanner.position->offset;
  if (!damage->is_lost) {
    skip_from(self, fault);
  } else if (damage->search.is_in_events && damage->search.previous != ':' && !damage->doubt.cause) {
    // An object inside the last broken event has only met that one's fault again.
    damage->skipped += offset > damage->fault_offset;
  }
  damage->fault_offset = TC_MAX(damage->fault_offset, offset);
  abandon_task(self, input);
  return GO_ON;
}

// Leaves out the rest of a top-level member, and ends what has been given of it.
static tc_text_state skip_member(tc_json_reader *self, tc_str *input, tc_json_fault fault, tc_text_item *item) {
  tc_json_scanner *scanner = &self->scanner;
  skip_from(self, fault);
  if (self->task != SCALAR && !is_large_value(self)) {
    abandon_task(self, input);
    return GO_ON;
  }
  for (uint32_t depth = 1; depth <= scanner->depth; depth++) {
    self->damage.search.open += scanner->closers[depth] == self->damage.search.closer;
  }
  release(self, input);
  tc_json_scanner_close(scanner);
  return finish_task(self, item);
}

static tc_text_state handle_fault(tc_json_reader *self, tc_str *input, bool is_last, tc_text_item *item) {
  tc_json_fault fault = self->scanner.error;
  bool is_key = self->task == MEMBER_KEY || self->task == CHILD_KEY;
  if (input->size < self->held + LOOKAHEAD_BYTES && !is_last) return TC_TEXT_STARVED;
  if (!is_key && repair_value(self, input, fault, item)) return finish_task(self, item);
  if (self->task == EVENT) return skip_event(self, input, fault);
  tc_str rest = tc_str_skip(*input, self->held);
  if (!tc_json_scanner_keep_backslash(&self->scanner, &rest)) return skip_member(self, input, fault, item);
  self->held++;
  self->result = TC_SCAN_NEEDS_MORE;
  self->is_streamed = true;
  note_repair(self, fault);
  return GO_ON;
}

// A string or a number outside the events may have ended too soon, as in "a "b" c", which only the text after it shows.
static tc_text_state finish_value(tc_json_reader *self, tc_str *input, bool is_last, tc_text_item *item) {
  tc_str after = tc_str_first(tc_str_skip(*input, self->held), TC_JSON_PEEK_BYTES);
  uint8_t closer = self->levels[self->depth].closer;
  tc_str next = tc_trim_start(after);
  bool is_plain = next.size && (next.data[0] == ',' || next.data[0] == closer);
  if (!is_plain && input->size < self->held + LOOKAHEAD_BYTES && !is_last) return TC_TEXT_STARVED;
  tc_json_fault fault = fault_here(self, separator_expected(closer));
  bool is_nested = input->size && (input->data[0] == '{' || input->data[0] == '[');
  if (is_plain || !next.size || is_nested || !repair_value(self, input, fault, item)) release(self, input);
  return finish_task(self, item);
}

static tc_text_state finish_event(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  tc_json_event_from_scanner(&item->event, &self->scanner);
  // Among the remains of a broken event, only a phase tells the next event from an arg.
  if (self->damage.is_lost && !item->event.phase) {
    abandon_task(self, input);
    return GO_ON;
  }
  release(self, input);
  return finish_task(self, item);
}

static tc_text_state await_more(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  if (!is_large_value(self)) return TC_TEXT_STARVED;
  release(self, input);
  if (self->scanner.out.size < 2) return TC_TEXT_STARVED;
  // A last comma stays behind, so that it can be taken back if the file ends here.
  self->has_given_part = true;
  give_part(self, item, false);
  self->given = item->text.size -= item->text.data[item->text.size - 1] == ',';
  return TC_TEXT_PART;
}

static tc_text_state run_task(tc_json_reader *self, tc_str *input, bool is_last, tc_text_item *item) {
  tc_json_scanner *scanner = &self->scanner;
  tc_str rest = tc_str_skip(*input, self->held);
  if (self->result == TC_SCAN_NEEDS_MORE) self->result = tc_json_scan(scanner, &rest);
  self->held = input->size - rest.size;
  if (tc_failed(self->ctx)) return TC_TEXT_ENDED;
  bool is_key = self->task == MEMBER_KEY || self->task == CHILD_KEY;
  if (is_key && scanner->out.size > TC_MAX_JSON_CHILD_BYTES) return stop_at_limit(self, "a key is longer than 1 MB");
  if (scanner->out.size > TC_MAX_JSON_EVENT_BYTES || self->held > MAX_HELD_BYTES) {
    if (!self->damage.is_lost) return stop_at_limit(self, "an event is larger than 64 MB");
    abandon_task(self, input);
    return GO_ON;
  }
  if (self->result == TC_SCAN_BROKEN) return handle_fault(self, input, is_last, item);
  if (self->result == TC_SCAN_NEEDS_MORE) return await_more(self, input, item);
  if (self->task == EVENT) return finish_event(self, input, item);
  if (!is_key) return finish_value(self, input, is_last, item);
  release(self, input);
  return finish_task(self, item);
}

// ---- The outline around the values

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

// Leaves whatever was open, to read the events of an array or the members of an object.
static void enter_trace(tc_json_reader *self, uint8_t closer) {
  self->levels[0].expects = SEPARATOR;
  self->levels[self->depth = 1] = (tc_json_level){closer, CHILD};
  self->is_in_events = self->is_array_form = closer == ']';
  self->is_trace |= self->is_array_form;
  self->is_bare = false;
}

static tc_text_state begin_trace(tc_json_reader *self, tc_str *input, bool is_last) {
  bool is_first = self->levels[0].expects != SEPARATOR;
  uint8_t byte = input->data[0];
  if (byte == ',') {
    note_repair(self, fault_here(self, "a comma comes outside the trace"));
    take(self, input, 1);
    return GO_ON;
  }
  const char *cause = is_first ? "'{' or '[' was expected" : "more text follows the end of the trace";
  if ((byte != '{' && byte != '[') || !may_reread(self)) return expected(self, cause);
  tc_json_opening opening = TC_OPENS_TRACE;
  if (byte == '{' || !is_first) {
    if (input->size < LOOKAHEAD_BYTES && !is_last) return TC_TEXT_STARVED;
    opening = tc_json_opening_of(tc_str_first(*input, LOOKAHEAD_BYTES), &self->damage.reread_bytes);
  }
  if (!is_first && opening == TC_OPENS_OTHER) return expected(self, cause);
  if (!is_first) note_repair(self, fault_here(self, "a further trace follows the end of the first"));
  if (opening == TC_OPENS_EVENT) {
    allow(self, fault_here(self, "the events have no opening bracket"));
    enter_events(self);
  } else {
    enter_trace(self, byte == '{' ? '}' : ']');
    take(self, input, 1);
  }
  return GO_ON;
}

static tc_text_state begin_member(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  uint8_t first = input->data[0];
  item->key = tc_json_unquote(tc_buf_view(&self->key));
  item->text = tc_str_first(*input, 1);
  item->place = place_now(self);
  item->may_repeat = self->damage.first.cause;
  bool is_events = tc_str_equals(item->key, TC_STR("traceEvents"));
  bool is_lines = tc_str_equals(item->key, TC_STR("systemTraceEvents"));
  if (is_events && first != '[') return expected(self, "traceEvents must be an array");
  self->is_in_events = is_events;
  self->is_trace |= is_events || is_lines;
  self->has_content |= is_lines;
  if (first == '{' || first == '[') {
    open_level(self, input);
  } else {
    begin_task(self, SCALAR);
    // A repair would take each \n of these two for a backslash and a letter.
    self->is_streamed = first == '"' && (is_lines || tc_str_equals(item->key, TC_STR("androidProcessDump")));
  }
  return is_events ? GO_ON : TC_TEXT_MEMBER;
}

// An event that is not clean, or a further trace, which may have been appended to one that was left open.
static tc_text_state begin_object(tc_json_reader *self, tc_str *input, bool is_last) {
  const tc_str events_key = TC_STR("\"traceEvents\"");
  tc_str key = tc_trim_start(tc_str_skip(tc_str_first(*input, TC_JSON_PEEK_BYTES), 1));
  if (tc_str_starts_with(key, events_key)) {
    if (!self->damage.is_lost) note_repair(self, fault_here(self, "a further trace starts among the events"));
    end_search(self);
    enter_trace(self, '}');
    take(self, input, 1);
    return GO_ON;
  }
  bool is_undecided = input->size < TC_JSON_PEEK_BYTES && !is_last && tc_str_starts_with(events_key, key);
  return is_undecided ? TC_TEXT_STARVED : begin_task(self, EVENT);
}

static tc_text_state begin_event(tc_json_reader *self, tc_str *input, bool is_last, tc_text_item *item) {
  if (input->data[0] == '[') {
    note_repair(self, fault_here(self, "a further array starts among the events"));
    self->levels[self->depth].expects = CHILD;
    take(self, input, 1);
    return GO_ON;
  }
  if (input->data[0] != '{') return expected(self, "an event, in braces, was expected");
  if (!tc_json_event_in_place(&item->event, tc_str_first(*input, TC_MAX_JSON_CHILD_BYTES)))
    return begin_object(self, input, is_last);
  self->follows_clean_event = true;
  self->child_place = place_now(self);
  take(self, input, item->event.text.size);
  return give_event(self, item);
}

static tc_text_state begin_child(tc_json_reader *self, uint8_t first) {
  tc_json_level *level = &self->levels[self->depth];
  if (level->closer == '}' && first != '"') return expected(self, "a key in double quotes was expected");
  if (self->depth == 1) return begin_task(self, MEMBER_KEY);
  tc_buf_put_byte(&self->scanner.out, level->has_children ? ',' : level->closer == '}' ? '{' : '[');
  return begin_task(self, level->closer == '}' ? CHILD_KEY : CHILD_VALUE);
}

// Acts on the next byte outside the values that the scanner reads.
static tc_text_state read_outline(tc_json_reader *self, tc_str *input, bool is_last, tc_text_item *item) {
  tc_json_level *level = &self->levels[self->depth];
  uint8_t byte = input->data[0];
  if (!self->depth) return begin_trace(self, input, is_last);
  if (level->expects == VALUE)
    return self->depth == 1 ? begin_member(self, input, item) : begin_task(self, CHILD_VALUE);
  if (level->expects == COLON) {
    if (byte != ':') return expected(self, "':' was expected after the key");
    level->expects = VALUE;
  } else if (byte == level->closer) {
    if (level->expects == CHILD_AFTER_COMMA) allow(self, fault_here(self, "a comma comes before a closing bracket"));
    take(self, input, 1);
    return close_level(self, item);
  } else if (byte == ',') {
    if (level->expects != SEPARATOR) note_repair(self, fault_here(self, "a comma follows no value"));
    level->expects = CHILD_AFTER_COMMA;
  } else if (level->expects == SEPARATOR) {
    tc_json_fault fault = fault_here(self, separator_expected(level->closer));
    if (byte != (level->closer == '}' ? '"' : '{')) return skip_from(self, fault);
    if (!self->is_bare) note_repair(self, fault);
    level->expects = CHILD;
    return GO_ON;
  } else {
    return self->is_in_events ? begin_event(self, input, is_last, item) : begin_child(self, byte);
  }
  take(self, input, 1);
  return GO_ON;
}

// Ends the member that is open, without the child that has been begun.
static tc_text_state close_member(tc_json_reader *self, tc_text_item *item) {
  self->scanner.out.size = 0;
  return close_level(self, item);
}

static tc_text_state search(tc_json_reader *self, tc_str *input, bool is_last, tc_text_item *item) {
  if (self->depth == 2 && !self->is_in_events) return close_member(self, item);
  tc_json_find found = tc_json_search_next(&self->damage.search, input, is_last, self->scanner.position);
  if (found == TC_FOUND_NOTHING) return TC_TEXT_STARVED;
  if (found == TC_FOUND_OBJECT) return begin_object(self, input, is_last);
  end_search(self);
  enter_trace(self, '}');
  return GO_ON;
}

static void warn_of_cut(tc_json_reader *self) {
  allow(self, fault_here(self, "the file is cut short"));
  tc_location place = place_now(self);
  if (!self->is_cut)
    tc_tell(self->ctx, &TC_CUT_SHORT,
            "the JSON is cut short at line %" PRIu64 ", column %" PRIu64 "; it was read up to there", place.line,
            place.column);
  self->is_cut = true;
}

// Closes one open thing with each call.
static tc_text_state read_past_end(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  tc_json_damage *damage = &self->damage;
  if (self->task == EVENT && !self->is_cut) {
    if (!damage->is_lost) {
      damage->doubt = (tc_json_fault){"an event has no end", self->child_place};
      start_search(self);
    }
    abandon_task(self, input);
    return GO_ON;
  }
  release(self, input);
  take(self, input, input->size);
  bool is_open = self->task || self->depth > self->is_array_form;
  if (damage->is_lost ? damage->doubt.cause != NULL : is_open) warn_of_cut(self);
  if (self->task == SCALAR || is_large_value(self)) {
    tc_json_scanner_close(&self->scanner);
    return finish_task(self, item);
  }
  self->task = NO_TASK;
  if (self->depth) return close_member(self, item);
  report_damage(self);
  if (!self->is_trace) {
    tc_fail(self->ctx, TC_BAD_FORMAT, "the file is JSON, but not a trace: it %s \"traceEvents\" (ERR:fmt)",
            self->is_cut ? "is cut short before any" : "has no");
  }
  return TC_TEXT_ENDED;
}

void tc_json_reader_start(tc_json_reader *reader, tc_ctx *ctx, tc_position *position) {
  reader->ctx = reader->key.ctx = reader->repaired.ctx = reader->scanner.out.ctx = ctx;
  reader->scanner.position = position;
  reader->levels[0].expects = VALUE;
  reader->is_cut = false;
  reader->damage = (tc_json_damage){0};
}

static TC_NOINLINE tc_text_state read_any(tc_json_reader *reader, tc_str *input, bool is_last, tc_text_item *item) {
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
      state = run_task(reader, input, is_last, item);
    } else if (reader->damage.is_lost) {
      state = search(reader, input, is_last, item);
    } else {
      skip_space(reader, input);
      state = input->size ? read_outline(reader, input, is_last, item) : TC_TEXT_STARVED;
    }
    if (state == TC_TEXT_STARVED && is_last) state = read_past_end(reader, input, item);
    if (tc_failed(reader->ctx)) return TC_TEXT_ENDED;
  }
  return state;
}

// A comma, perhaps a newline, and a clean event are nearly all that a big file has, so they have a short way.
TC_INLINE bool take_next_event(tc_json_reader *self, tc_str *input, tc_text_item *item) {
  if (!self->follows_clean_event || input->size < 3 || input->data[0] != ',') return false;
  size_t gap = input->data[1] == '\n' ? 2 : 1;
  tc_str rest = tc_str_first(tc_str_skip(*input, gap), TC_MAX_JSON_CHILD_BYTES);
  if (rest.data[0] != '{' || !tc_json_event_in_place(&item->event, rest)) return false;
  take(self, input, gap);
  if (gap == 2) tc_position_start_line(self->scanner.position, 0);
  item->place = place_now(self);
  take(self, input, item->event.text.size);
  return true;
}

tc_text_state tc_json_reader_next(tc_json_reader *reader, tc_str *input, bool is_last, tc_text_item *item) {
  if (take_next_event(reader, input, item)) return TC_TEXT_EVENT;
  reader->follows_clean_event = false;
  return read_any(reader, input, is_last, item);
}

void tc_json_reader_free(tc_json_reader *reader) {
  tc_buf_free(&reader->key);
  tc_buf_free(&reader->repaired);
  tc_buf_free(&reader->scanner.out);
  TC_VEC_FREE(reader->ctx, &reader->scanner.marks);
}
