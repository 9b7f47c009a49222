#include "base/json_copy.h"

#include "base/json_text.h"
#include "base/limits.h"

typedef struct {
  tc_buf *out;
  tc_str rest;
} copier;

// The next byte, or 0 at the end.
static uint8_t peek(const copier *self) { return self->rest.size ? self->rest.data[0] : 0; }

static void copy(copier *self, size_t count) {
  tc_buf_put(self->out, tc_str_first(self->rest, count));
  self->rest = tc_str_skip(self->rest, count);
}

static void skip_space(copier *self) {
  for (uint8_t byte; (byte = peek(self)) == ' ' || byte == '\n' || byte == '\r' || byte == '\t';) {
    self->rest = tc_str_skip(self->rest, 1);
  }
}

static bool accept(copier *self, uint8_t byte) {
  if (peek(self) != byte) return false;
  tc_buf_put_byte(self->out, byte);
  self->rest = tc_str_skip(self->rest, 1);
  return true;
}

static bool accept_token(copier *self, uint8_t byte) {
  skip_space(self);
  return accept(self, byte);
}

// The code unit of a \uXXXX escape at the start of `text`, or -1.
static int32_t escaped_unit(tc_str text) {
  if (text.size < 6 || text.data[0] != '\\' || text.data[1] != 'u') return -1;
  int32_t unit = 0;
  for (size_t at = 2; at < 6; at++) {
    int digit = text.data[at], letter = digit | 0x20;
    if ((digit < '0' || digit > '9') && (letter < 'a' || letter > 'f')) return -1;
    unit = unit * 16 + (digit <= '9' ? digit - '0' : letter - 'a' + 10);
  }
  return unit;
}

static void put_code_point(tc_buf *out, uint32_t point) {
  uint8_t bytes[4];
  size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  for (size_t at = size - 1; at; at--, point >>= 6) bytes[at] = (uint8_t)(0x80 | (point & 0x3f));
  bytes[0] = (uint8_t)(size == 1 ? point : 0xff00U >> size | point);
  tc_json_put_escaped(out, (tc_str){bytes, size});
}

static bool copy_escape(copier *self) {
  int32_t unit = escaped_unit(self->rest);
  if (unit < 0) {
    bool is_valid = self->rest.size >= 2 && tc_str_find(TC_STR("\"\\/bfnrt"), self->rest.data[1]) < 8;
    copy(self, 2);
    return is_valid;
  }
  self->rest = tc_str_skip(self->rest, 6);
  int32_t low = escaped_unit(self->rest);
  if (unit >> 10 == 0xd800 >> 10 && low >= 0 && low >> 10 == 0xdc00 >> 10) {
    unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
    self->rest = tc_str_skip(self->rest, 6);
  }
  put_code_point(self->out, unit >= 0xd800 && unit <= 0xdfff ? 0xfffd : (uint32_t)unit);
  return true;
}

static bool copy_string(copier *self) {
  if (!accept_token(self, '"')) return false;
  for (;;) {
    copy(self, tc_json_plain_length(self->rest));
    if (accept(self, '"')) return true;
    if (!self->rest.size) return false;
    if (peek(self) == '\\') {
      if (!copy_escape(self)) return false;
      continue;
    }
    size_t size = 1;
    while (size < self->rest.size && self->rest.data[size] >= 0x80) size++;
    tc_json_put_escaped(self->out, tc_str_first(self->rest, size));
    self->rest = tc_str_skip(self->rest, size);
  }
}

static bool copy_digits(copier *self) {
  size_t count = 0;
  while (count < self->rest.size && self->rest.data[count] >= '0' && self->rest.data[count] <= '9') count++;
  copy(self, count);
  return count > 0;
}

static bool copy_number(copier *self) {
  accept(self, '-');
  if (!accept(self, '0') && !copy_digits(self)) return false;
  if (accept(self, '.') && !copy_digits(self)) return false;
  if (!accept(self, 'e') && !accept(self, 'E')) return true;
  if (!accept(self, '+')) accept(self, '-');
  return copy_digits(self);
}

static bool copy_word(copier *self, tc_str word) {
  if (!tc_str_starts_with(self->rest, word)) return false;
  copy(self, word.size);
  return true;
}

static bool copy_value(copier *self, unsigned depth) {
  skip_space(self);
  uint8_t first = peek(self);
  switch (first) {
    case '"': return copy_string(self);
    case 't': return copy_word(self, TC_STR("true"));
    case 'f': return copy_word(self, TC_STR("false"));
    case 'n': return copy_word(self, TC_STR("null"));
    case '{':
    case '[': break;
    default: return copy_number(self);
  }
  uint8_t closer = first == '{' ? '}' : ']';
  accept(self, first);
  if (depth == TC_MAX_NESTING) return false;
  if (accept_token(self, closer)) return true;
  do {
    if (first == '{' && (!copy_string(self) || !accept_token(self, ':'))) return false;
    if (!copy_value(self, depth + 1)) return false;
  } while (accept_token(self, ','));
  return accept_token(self, closer);
}

bool tc_json_copy(tc_buf *out, tc_str text) {
  size_t start = out->size;
  copier self = {out, text};
  bool is_valid = copy_value(&self, 0);
  skip_space(&self);
  if (is_valid && !self.rest.size) return true;
  out->size = start;
  return false;
}
