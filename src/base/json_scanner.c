#include "base/json_scanner.h"

#include "base/json_copy.h"
#include "base/json_text.h"
#include "base/json_value.h"
#include "base/limits.h"

enum { VALUE, VALUE_OR_CLOSER, KEY, KEY_OR_CLOSER, REST_OF_KEY, COLON, REST_OF_STRING, SEPARATOR };

// One call's view of the input. Text is copied in runs, which only white space and mending interrupt.
typedef struct {
  tc_json_scanner *scanner;
  const uint8_t *start;
  const uint8_t *end;
  const uint8_t *run;
  // Where the call ends, once a token has returned NULL.
  const uint8_t *stop;
} pass;

static tc_location place_of(const pass *self, const uint8_t *at) {
  tc_location place = tc_position_location(self->scanner->position);
  place.column += (uint64_t)(at - self->start);
  return place;
}

static const uint8_t *wait_at(pass *self, const uint8_t *at) {
  self->stop = at;
  return NULL;
}

static const uint8_t *fail_at(pass *self, const uint8_t *at, const char *cause) {
  self->scanner->error = (tc_json_fault){cause, place_of(self, at)};
  return wait_at(self, at);
}

static void allow(pass *self, const uint8_t *at, const char *cause) {
  if (!self->scanner->liberty.cause) self->scanner->liberty = (tc_json_fault){cause, place_of(self, at)};
}

// Copies the run up to `from`, and starts the next at `to`.
TC_INLINE void leave_out(pass *self, const uint8_t *from, const uint8_t *to) {
  size_t size = (size_t)(from - self->run);
  uint8_t *room = tc_buf_reserve(&self->scanner->out, size + 16);
  if (room) {
    if (size <= 16 && self->end - self->run >= 16) {
      memcpy(room, self->run, 16);
    } else {
      tc_copy(room, self->run, size);
    }
    self->scanner->out.size += size;
  }
  self->run = to;
}

static const uint8_t *drop_space(pass *self, const uint8_t *at) {
  const uint8_t *from = at;
  for (; at < self->end && tc_is_space(*at); at++) {
    if (*at == '\n') tc_position_start_line(self->scanner->position, (size_t)(at + 1 - self->start));
  }
  leave_out(self, from, at);
  return at;
}

// NULL at the end of the input.
TC_INLINE const uint8_t *next_token(pass *self, const uint8_t *at) {
  if (TC_LIKELY(at != self->end && *at > ' ')) return at;
  at = drop_space(self, at);
  return at < self->end ? at : wait_at(self, at);
}

size_t tc_json_escape_length(tc_str text) {
  if (text.size < 2 || !text.data[1]) return 0;
  if (text.data[1] != 'u') return strchr("\"\\n/bfrt", text.data[1]) ? 2 : 0;
  for (size_t at = 2; at < 6; at++) {
    if (at == text.size || tc_hex_value(text.data[at]) > 15) return 0;
  }
  return 6;
}

// Whether `text` is the escape of a surrogate pair's second half, or as much of one as has arrived.
static bool may_be_second_half(tc_str text) {
  static const char *const ALLOWED[] = {"\\", "u", "dD", "cdefCDEF"};
  for (size_t at = 0; at < text.size; at++) {
    uint8_t byte = text.data[at];
    if (at < TC_COUNT_OF(ALLOWED) ? !byte || !strchr(ALLOWED[at], byte) : tc_hex_value(byte) > 15) return false;
  }
  return true;
}

// The two halves of a surrogate pair stay in one piece.
static const uint8_t *skip_unicode_escape(pass *self, const uint8_t *at) {
  tc_str rest = tc_str_between(at, self->end);
  for (size_t index = 2; index < TC_MIN(rest.size, 6); index++) {
    if (tc_hex_value(at[index]) > 15) return fail_at(self, at, "\\u needs four hexadecimal digits");
  }
  if (rest.size < 6) return wait_at(self, at);
  bool is_first_half = tc_hex_value(at[2]) == 0xd && tc_hex_value(at[3]) >= 0x8 && tc_hex_value(at[3]) <= 0xb;
  size_t size = is_first_half && may_be_second_half(tc_str_first(tc_str_skip(rest, 6), 6)) ? 12 : 6;
  if (rest.size < size) return wait_at(self, at);
  if (self->scanner->is_embedded) {
    uint8_t character[4];
    leave_out(self, at, at + size);
    tc_json_put_escaped(&self->scanner->out, tc_str_between(character, tc_json_print_unescaped(character, &rest)));
  }
  return at + size;
}

static const uint8_t *skip_escape(pass *self, const uint8_t *at) {
  if (self->end - at < 2) return wait_at(self, at);
  if (at[1] == 'u') return skip_unicode_escape(self, at);
  if (tc_json_escape_length(tc_str_between(at, self->end))) return at + 2;
  return fail_at(self, at, "a string has an unknown escape (a backslash itself is written twice)");
}

static const uint8_t *skip_odd_character(pass *self, const uint8_t *at) {
  size_t length = 1;
  if (*at < ' ') {
    allow(self, at, "a string holds a raw control character");
    if (*at == '\n') tc_position_start_line(self->scanner->position, (size_t)(at + 1 - self->start));
  } else {
    tc_str rest = tc_str_between(at, self->end);
    size_t valid = tc_utf8_length(rest);
    if (valid) return at + valid;
    while (length < TC_MIN(rest.size, 4) && tc_is_continuation(at[length])) length++;
    if (length == rest.size && length < 4) return wait_at(self, at);
    self->scanner->invalid_characters++;
  }
  leave_out(self, at, at + length);
  tc_json_put_escaped(&self->scanner->out, (tc_str){at, length});
  return at + length;
}

// From inside a string to past its closing quote.
TC_INLINE const uint8_t *skip_string(pass *self, const uint8_t *at) {
  do {
    at = tc_json_skip_plain(at, self->end);
    if (TC_UNLIKELY(at == self->end)) return wait_at(self, at);
    if (TC_LIKELY(*at == '"')) return at + 1;
    at = *at == '\\' ? skip_escape(self, at) : skip_odd_character(self, at);
  } while (at);
  return NULL;
}

static const uint8_t *skip_word(pass *self, const uint8_t *at) {
  // Python and printf write the numbers that JSON lacks.
  static const struct {
    tc_str word;
    const char *mended;
  } WORDS[] = {
      {TC_STR_INIT("true")},
      {TC_STR_INIT("false")},
      {TC_STR_INIT("null")},
      {TC_STR_INIT("NaN"), "\"NaN\""},
      {TC_STR_INIT("nan"), "\"NaN\""},
      {TC_STR_INIT("-nan"), "\"NaN\""},
      {TC_STR_INIT("Infinity"), "\"Infinity\""},
      {TC_STR_INIT("inf"), "\"Infinity\""},
      {TC_STR_INIT("-Infinity"), "\"-Infinity\""},
      {TC_STR_INIT("-inf"), "\"-Infinity\""},
  };
  tc_str rest = tc_str_between(at, self->end);
  for (size_t index = 0; index < TC_COUNT_OF(WORDS); index++) {
    tc_str word = WORDS[index].word;
    if (word.data[0] != *at || !tc_str_starts_with(word, tc_str_first(rest, word.size))) continue;
    if (rest.size < word.size) return wait_at(self, at);
    if (WORDS[index].mended) {
      if (self->scanner->is_embedded) break;
      allow(self, at, "a number is NaN or infinite");
      self->scanner->non_finite_numbers++;
      leave_out(self, at, at + word.size);
      tc_buf_put(&self->scanner->out, tc_str_of(WORDS[index].mended));
    }
    return at + word.size;
  }
  return fail_at(self, at, "a value was expected");
}

TC_INLINE const uint8_t *skip_number_or_word(pass *self, const uint8_t *start) {
  const uint8_t *end = self->end, *digits = start + (*start == '-');
  const uint8_t *at = tc_skip_digits(digits, end);
  if (at == digits) return skip_word(self, start);
  bool is_valid = *digits != '0' || at == digits + 1;
  if (at < end && *at == '.') {
    digits = at + 1;
    at = tc_skip_digits(digits, end);
    is_valid &= at > digits;
  }
  if (at < end && (*at | 0x20) == 'e') {
    digits = at + 1;
    if (digits < end && (*digits == '+' || *digits == '-')) digits++;
    at = tc_skip_digits(digits, end);
    is_valid &= at > digits;
  }
  if (!self->scanner->is_embedded) {
    if (at - start > TC_MAX_JSON_NUMBER_BYTES) return fail_at(self, start, "a number is too long");
    if (at == end) return wait_at(self, start);
  }
  return is_valid ? at : fail_at(self, start, "a number is malformed");
}

TC_INLINE void mark(pass *self, const uint8_t *at) {
  tc_json_scanner *scanner = self->scanner;
  if (scanner->depth != 1 || !scanner->wants_marks) return;
  TC_VEC_PUSH(scanner->out.ctx, &scanner->marks, (uint32_t)(scanner->out.size + (size_t)(at - self->run)));
}

// The cases are in the order of an object's member, and fall through, so that a member costs one dispatch.
// Returns the end of the value, or NULL with `expects` saying where to go on.
static const uint8_t *skip_value(pass *self) {
  tc_json_scanner *scanner = self->scanner;
  const uint32_t max_depth = scanner->is_embedded ? (uint32_t)TC_MAX_NESTING : (uint32_t)TC_MAX_JSON_DEPTH;
  const uint8_t *at = self->start;
  for (;;) {
    switch (scanner->expects) {
      case KEY_OR_CLOSER:
      case VALUE_OR_CLOSER:
        at = next_token(self, at);
        if (!at) return NULL;
        if (*at == scanner->closers[scanner->depth]) break;
        scanner->expects = scanner->expects == KEY_OR_CLOSER ? KEY : VALUE;
        continue;
      case KEY:
      next_member:
        scanner->expects = KEY;
        at = next_token(self, at);
        if (!at) return NULL;
        if (*at != '"') return fail_at(self, at, "a key in double quotes was expected");
        mark(self, at++);
        scanner->expects = REST_OF_KEY;
        __attribute__((fallthrough));
      case REST_OF_KEY:
        at = skip_string(self, at);
        if (!at) return NULL;
        mark(self, at);
        scanner->expects = COLON;
        __attribute__((fallthrough));
      case COLON:
        at = next_token(self, at);
        if (!at) return NULL;
        if (*at != ':') return fail_at(self, at, "':' was expected after the key");
        at++;
        scanner->expects = VALUE;
        __attribute__((fallthrough));
      case VALUE:
        at = next_token(self, at);
        if (!at) return NULL;
        if (*at == '"') {
          scanner->expects = REST_OF_STRING;
          at = skip_string(self, at + 1);
        } else if (*at == '{' || *at == '[') {
          if (scanner->depth == max_depth) return fail_at(self, at, "values are nested too deeply");
          scanner->expects = *at == '{' ? KEY_OR_CLOSER : VALUE_OR_CLOSER;
          scanner->closers[++scanner->depth] = *at++ == '{' ? '}' : ']';
          continue;
        } else {
          at = skip_number_or_word(self, at);
        }
        break;
      case REST_OF_STRING: at = skip_string(self, at); break;
      default: break;
    }
    if (!at) return NULL;
    scanner->expects = SEPARATOR;
    for (;; at++, scanner->depth--) {
      if (!scanner->depth) return at;
      at = next_token(self, at);
      if (!at) return NULL;
      if (*at != scanner->closers[scanner->depth]) break;
    }
    bool is_object = scanner->closers[scanner->depth] == '}';
    if (*at != ',') return fail_at(self, at, is_object ? "',' or '}' was expected" : "',' or ']' was expected");
    at++;
    if (is_object) goto next_member;
    scanner->expects = VALUE;
  }
}

void tc_json_scanner_start(tc_json_scanner *scanner, bool wants_marks) {
  scanner->expects = VALUE;
  scanner->depth = scanner->marks.count = 0;
  scanner->wants_marks = wants_marks;
  scanner->error.cause = NULL;
  scanner->invalid_characters = scanner->non_finite_numbers = 0;
}

tc_scan_result tc_json_scan(tc_json_scanner *scanner, tc_str *input) {
  if (!input->size) return TC_SCAN_NEEDS_MORE;
  pass self = {scanner, input->data, input->data + input->size, input->data, input->data};
  const uint8_t *end = skip_value(&self);
  const uint8_t *stop = end ? end : self.stop;
  leave_out(&self, stop, stop);
  tc_position_take(scanner->position, input, (size_t)(stop - self.start));
  return end ? TC_SCAN_DONE : scanner->error.cause ? TC_SCAN_BROKEN : TC_SCAN_NEEDS_MORE;
}

bool tc_json_scanner_keep_backslash(tc_json_scanner *scanner, tc_str *input) {
  if (scanner->expects != REST_OF_KEY && scanner->expects != REST_OF_STRING) return false;
  TC_BUF_PUT(&scanner->out, "\\\\");
  tc_position_take(scanner->position, input, 1);
  scanner->error.cause = NULL;
  return true;
}

void tc_json_scanner_close(tc_json_scanner *scanner) {
  tc_buf *out = &scanner->out;
  bool follows_comma = out->size && out->data[out->size - 1] == ',';
  switch (scanner->expects) {
    case KEY:
    case VALUE:
      if (follows_comma) {
        out->size--;
      } else {
        TC_BUF_PUT(out, "null");
      }
      break;
    case REST_OF_KEY: TC_BUF_PUT(out, "\":null"); break;
    case COLON: TC_BUF_PUT(out, ":null"); break;
    case REST_OF_STRING: TC_BUF_PUT(out, "\""); break;
    default: break;
  }
  for (; scanner->depth; scanner->depth--) tc_buf_put_byte(out, scanner->closers[scanner->depth]);
}

bool tc_json_copy(tc_buf *out, tc_str text) {
  size_t start = out->size;
  tc_json_scanner scanner = {.out = *out, .is_embedded = true, .position = &(tc_position){0}, .expects = VALUE};
  bool is_valid = tc_json_scan(&scanner, &text) == TC_SCAN_DONE && !tc_trim_start(text).size;
  *out = scanner.out;
  if (!is_valid) out->size = start;
  return is_valid;
}
