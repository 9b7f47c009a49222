#include "packets/text_printer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/numbers.h"

static const tc_anomaly MALFORMED_FIELD = {"malformed_field", "malformed messages and lists, printed as bytes"};
static const tc_anomaly DEEP_MESSAGE = {"message_too_deep", "messages nested past the limit, printed as bytes",
                                        TC_CAVEAT};

enum { INDENT_BYTES = 2, STRING_PIECE_BYTES = 16 << 10, LONGEST_ESCAPE_BYTES = 4, LINES_PER_STEP = 1 << 17 };

typedef struct {
  const tc_schema_type *type;
  tc_cursor fields;
} open_message;

struct tc_text_printer {
  const tc_schema *schema;
  tc_buf *out;
  bool skips_unknown;
  uint32_t groups;
  uint32_t depth;
  open_message open[TC_MAX_NESTING];
  // What is left of a packed list or of a string.
  const tc_schema_field *list_field;
  tc_cursor list;
  bool is_in_string;
  tc_str string;
};

tc_text_printer *tc_text_printer_create(const tc_schema *schema, tc_buf *out, bool skips_unknown) {
  tc_text_printer *self = TC_NEW(out->ctx, tc_text_printer);
  if (self) *self = (tc_text_printer){.schema = schema, .out = out, .skips_unknown = skips_unknown};
  return self;
}

// Writes the indent, and makes room for `text_bytes`, two numbers and some punctuation. NULL when out of memory.
static uint8_t *start_line(tc_text_printer *self, size_t text_bytes) {
  size_t indent = (size_t)(self->groups + self->depth) * INDENT_BYTES;
  uint8_t *at = tc_buf_reserve(self->out, indent + text_bytes + (size_t)3 * TC_NUMBER_ROOM);
  if (!at) return NULL;
  for (size_t done = 0; done < indent; done += 16) memset(at + done, ' ', 16);
  return at + indent;
}

static uint8_t *print_text(uint8_t *at, tc_str text) { return tc_copy(at, text.data, text.size); }

// A field that the schema cannot account for goes by its number.
static uint8_t *start_field(tc_text_printer *self, const tc_schema_field *known, uint32_t number, size_t value_bytes) {
  uint8_t *at = start_line(self, (known ? known->name.size : 0) + value_bytes);
  if (!at) return NULL;
  at = known ? print_text(at, known->name) : tc_print_uint(at, number);
  return TC_PRINT(at, ": ");
}

static void print_opening(tc_text_printer *self, tc_str scope, tc_str name) {
  uint8_t *at = start_line(self, scope.size + name.size);
  if (!at) return;
  if (scope.size) {
    at = print_text(TC_PRINT(at, "["), scope);
    at = print_text(TC_PRINT(at, "."), name);
    at = TC_PRINT(at, "]");
  } else {
    at = print_text(at, name);
  }
  tc_buf_commit(self->out, TC_PRINT(at, " {\n"));
}

static void print_closing(tc_text_printer *self) {
  uint8_t *at = start_line(self, 0);
  if (at) tc_buf_commit(self->out, TC_PRINT(at, "}\n"));
}

static uint8_t *print_real(uint8_t *at, double value) {
  if (isnan(value)) return TC_PRINT(at, "nan");
  if (isinf(value)) return value < 0 ? TC_PRINT(at, "-inf") : TC_PRINT(at, "inf");
  tc_str text = tc_str_between(at, tc_print_double(at, value));
  at += text.size;
  return tc_str_find(text, '.') < text.size || tc_str_find(text, 'e') < text.size ? at : TC_PRINT(at, ".0");
}

// The double with the fewest digits that rounds to `value`.
static double shortest_for_float(float value) {
  char text[TC_NUMBER_ROOM];
  for (int digits = FLT_DIG;; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, (double)value);
    if (digits == FLT_DECIMAL_DIG || strtof(text, NULL) == value) return strtod(text, NULL);
  }
}

static uint8_t *print_number(uint8_t *at, tc_field_type type, uint64_t value) {
  switch (type) {
    case TC_TYPE_DOUBLE: return print_real(at, tc_double_from_bits(value));
    case TC_TYPE_FLOAT: return print_real(at, shortest_for_float(tc_float_from_bits((uint32_t)value)));
    case TC_TYPE_BOOL: return value ? TC_PRINT(at, "true") : TC_PRINT(at, "false");
    case TC_TYPE_INT32:
    case TC_TYPE_SFIXED32: return tc_print_int(at, (int32_t)value);
    case TC_TYPE_INT64:
    case TC_TYPE_SFIXED64: return tc_print_int(at, (int64_t)value);
    case TC_TYPE_SINT32: return tc_print_int(at, tc_unzigzag((uint32_t)value));
    case TC_TYPE_SINT64: return tc_print_int(at, tc_unzigzag(value));
    case TC_TYPE_UINT32: return tc_print_uint(at, (uint32_t)value);
    default: return tc_print_uint(at, value);
  }
}

static void print_scalar(tc_text_printer *self, const tc_schema_field *known, const tc_field *field) {
  tc_str enum_name = {0};
  if (known && known->type == TC_TYPE_ENUM) {
    const tc_schema_field *value = tc_schema_find_field(self->schema, known->target, (uint32_t)field->value);
    if (value) enum_name = value->name;
    if (!value) known = NULL;
  }
  uint8_t *at = start_field(self, known, field->number, enum_name.size);
  if (!at) return;
  if (known) {
    at = enum_name.size ? print_text(at, enum_name) : print_number(at, known->type, field->value);
  } else if (field->type == TC_WIRE_VARINT) {
    at = tc_print_int(at, (int64_t)field->value);
  } else {
    at = tc_print_hex(TC_PRINT(at, "0x"), field->value, field->type == TC_WIRE_FIXED64 ? 16 : 8);
  }
  tc_buf_commit(self->out, TC_PRINT(at, "\n"));
}

static void continue_string(tc_text_printer *self) {
  static const uint8_t LETTERS[128] = {['\a'] = 'a', ['\b'] = 'b', ['\f'] = 'f',  ['\n'] = 'n',  ['\r'] = 'r',
                                       ['\t'] = 't', ['\v'] = 'v', ['\\'] = '\\', ['\''] = '\'', ['"'] = '"'};
  tc_str piece = tc_str_first(self->string, STRING_PIECE_BYTES);
  uint8_t *at = tc_buf_reserve(self->out, (piece.size + 1) * LONGEST_ESCAPE_BYTES);
  if (!at) return;
  for (size_t index = 0; index < piece.size; index++) {
    uint8_t byte = piece.data[index];
    if (byte < sizeof LETTERS && LETTERS[byte]) {
      *at++ = '\\';
      *at++ = LETTERS[byte];
    } else if (byte >= ' ' && byte <= '~') {
      *at++ = byte;
    } else {
      *at++ = '\\';
      for (int shift = 6; shift >= 0; shift -= 3) *at++ = (uint8_t)('0' + (byte >> shift & 7));
    }
  }
  self->string = tc_str_skip(self->string, piece.size);
  self->is_in_string = self->string.size > 0;
  tc_buf_commit(self->out, self->is_in_string ? at : TC_PRINT(at, "\"\n"));
}

static void start_string(tc_text_printer *self, const tc_schema_field *known, const tc_field *field) {
  uint8_t *at = start_field(self, known, field->number, 0);
  if (!at) return;
  tc_buf_commit(self->out, TC_PRINT(at, "\""));
  self->string = field->bytes;
  self->is_in_string = true;
}

static bool is_message(tc_str bytes) {
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) continue;
  return tc_cursor_is_done(&cursor);
}

static bool is_list(tc_str bytes, tc_wire_type type) {
  tc_cursor cursor = tc_cursor_over(bytes);
  for (uint64_t value; tc_cursor_scalar(&cursor, type, &value);) continue;
  return tc_cursor_is_done(&cursor);
}

static void print_as_bytes(tc_text_printer *self, const tc_field *field, const tc_anomaly *reason) {
  tc_count(self->out->ctx, reason);
  start_string(self, NULL, field);
}

static void print_delimited(tc_text_printer *self, const tc_schema_field *known, const tc_field *field) {
  bool is_packed = known && known->wire_type != TC_WIRE_BYTES;
  if (!is_packed && (!known || known->type != TC_TYPE_MESSAGE)) {
    start_string(self, known, field);
  } else if (is_packed ? !is_list(field->bytes, known->wire_type) : !is_message(field->bytes)) {
    print_as_bytes(self, field, &MALFORMED_FIELD);
  } else if (is_packed) {
    self->list_field = known;
    self->list = tc_cursor_over(field->bytes);
  } else if (self->depth == TC_MAX_NESTING) {
    print_as_bytes(self, field, &DEEP_MESSAGE);
  } else {
    print_opening(self, known->is_extension ? known->scope->name : TC_STR(""), known->name);
    self->open[self->depth++] = (open_message){known->target, tc_cursor_over(field->bytes)};
  }
}

static void continue_message(tc_text_printer *self) {
  open_message *message = &self->open[self->depth - 1];
  tc_field field;
  if (!tc_cursor_next(&message->fields, &field)) {
    self->depth--;
    print_closing(self);
    return;
  }
  const tc_schema_field *known = tc_schema_find_field(self->schema, message->type, field.number);
  if (!known && self->skips_unknown) return;
  if (known && known->wire_type != field.type && !(known->is_repeated && field.type == TC_WIRE_BYTES)) known = NULL;
  if (field.type == TC_WIRE_BYTES) {
    print_delimited(self, known, &field);
  } else {
    print_scalar(self, known, &field);
  }
}

static void continue_list(tc_text_printer *self) {
  tc_field item = {self->list_field->number, self->list_field->wire_type};
  if (tc_cursor_scalar(&self->list, item.type, &item.value)) print_scalar(self, self->list_field, &item);
}

void tc_text_printer_start(tc_text_printer *self, tc_str name, const tc_schema_type *type, tc_str bytes) {
  print_opening(self, TC_STR(""), name);
  self->open[self->depth++] = (open_message){type, tc_cursor_over(bytes)};
}

bool tc_text_printer_work(tc_text_printer *self, size_t enough_bytes) {
  for (int lines = 0; self->depth && lines < LINES_PER_STEP && self->out->size < enough_bytes; lines++) {
    if (self->is_in_string) {
      continue_string(self);
    } else if (!tc_cursor_is_done(&self->list)) {
      continue_list(self);
    } else {
      continue_message(self);
    }
  }
  return !self->depth;
}

void tc_text_printer_open_group(tc_text_printer *self, tc_str name) {
  print_opening(self, TC_STR(""), name);
  self->groups++;
}

void tc_text_printer_close_groups(tc_text_printer *self, uint32_t kept_groups) {
  while (self->groups > kept_groups) {
    self->groups--;
    print_closing(self);
  }
}
