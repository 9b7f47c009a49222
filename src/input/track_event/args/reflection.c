// Prints typed args: protobuf messages, by their schema.
#include "base/json_text.h"
#include "input/track_event/args/printer.h"

static void put_base64(tc_buf *out, tc_str bytes) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint8_t *at = tc_buf_reserve(out, (bytes.size / 3 + 1) * 4 + 2);
  if (!at) return;
  *at++ = '"';
  for (; bytes.size; bytes = tc_str_skip(bytes, 3)) {
    uint32_t group = 0;
    for (size_t index = 0; index < 3; index++) group = group << 8 | (index < bytes.size ? bytes.data[index] : 0U);
    for (size_t index = 0; index < 4; index++)
      *at++ = (uint8_t)(index <= bytes.size ? DIGITS[group >> (18 - 6 * index) & 63] : '=');
  }
  *at++ = '"';
  tc_buf_commit(out, at);
}

static void put_enum(tc_args_printer *printer, const tc_schema_type *type, uint64_t value) {
  const tc_schema_field *known =
      type ? tc_schema_find_field(printer->trace->event_schema, type, (uint32_t)value) : NULL;
  if (known) {
    tc_json_put_string(printer->out, known->name);
    return;
  }
  tc_buf_put_byte(printer->out, '"');
  tc_buf_put_int(printer->out, (int32_t)value);
  tc_buf_put_byte(printer->out, '"');
}

static void put_number(tc_args_printer *printer, const tc_schema_field *known, uint64_t value) {
  switch (known->type) {
    case TC_TYPE_DOUBLE: tc_args_put_real(printer, tc_double_from_bits(value)); break;
    case TC_TYPE_FLOAT: tc_args_put_real(printer, tc_float_from_bits((uint32_t)value)); break;
    case TC_TYPE_BOOL: tc_buf_put(printer->out, value ? TC_STR("true") : TC_STR("false")); break;
    case TC_TYPE_ENUM: put_enum(printer, known->target, value); break;
    case TC_TYPE_INT32:
    case TC_TYPE_SFIXED32: tc_buf_put_int(printer->out, (int32_t)value); break;
    case TC_TYPE_INT64:
    case TC_TYPE_SFIXED64: tc_buf_put_int(printer->out, (int64_t)value); break;
    case TC_TYPE_SINT32:
    case TC_TYPE_SINT64: tc_buf_put_int(printer->out, tc_unzigzag(value)); break;
    default: tc_args_put_unsigned(printer, known->type == TC_TYPE_UINT32 ? (uint32_t)value : value);
  }
}

void tc_args_end_array(tc_args_printer *printer, tc_reflection *state) {
  if (state->open_array) tc_buf_put_byte(printer->out, ']');
  state->open_array = NULL;
}

// Writes what precedes one value of a field.
TC_INLINE void start_value(tc_args_printer *printer, tc_object *object, tc_reflection *state,
                           const tc_schema_field *known) {
  if (state->open_array == known) {
    tc_buf_put_byte(printer->out, ',');
    return;
  }
  tc_args_end_array(printer, state);
  bool is_repeat = tc_object_key(printer, object, known->name);
  if (!known->is_repeated) return;
  tc_buf_put_byte(printer->out, is_repeat && printer->marks_arrays ? '(' : '[');
  state->open_array = known;
}

void tc_args_reflect_field(tc_args_printer *printer, tc_object *object, tc_reflection *state,
                           const tc_schema_field *known, const tc_field *field, const tc_rule *inner_rules) {
  if (known->wire_type != TC_WIRE_BYTES) {
    if (field->type != known->wire_type && (field->type != TC_WIRE_BYTES || !known->is_repeated)) return;
    tc_values values = tc_values_of(field, known->wire_type);
    for (uint64_t value; tc_values_next(&values, &value);) {
      start_value(printer, object, state, known);
      put_number(printer, known, value);
    }
    return;
  }
  if (field->type != TC_WIRE_BYTES || (known->type == TC_TYPE_MESSAGE && !known->target)) return;
  if (known->target == printer->annotation_type) {
    tc_args_end_array(printer, state);
    tc_args_put_annotation(printer, object, field->bytes);
    return;
  }
  start_value(printer, object, state, known);
  if (known->type == TC_TYPE_MESSAGE) {
    tc_args_put_message(printer, known->target, field->bytes, inner_rules);
  } else {
    (known->type == TC_TYPE_BYTES ? put_base64 : tc_json_put_string)(printer->out, field->bytes);
  }
}

static const tc_rule *rule_for(const tc_rule *rules, tc_str name) {
  for (; rules && rules->field.size; rules++) {
    if (tc_str_equals(rules->field, name)) return rules;
  }
  return NULL;
}

void tc_args_put_message(tc_args_printer *printer, const tc_schema_type *type, tc_str message, const tc_rule *rules) {
  if (!tc_args_descend(printer)) return;
  tc_object object = tc_object_open(printer);
  tc_reflection state = {0};
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    const tc_schema_field *known = tc_schema_find_field(printer->trace->event_schema, type, field.number);
    if (!known) continue;
    const tc_rule *rule = rule_for(rules, known->name);
    if (rule && rule->apply) {
      tc_args_end_array(printer, &state);
      if (rule->apply(printer, &object, rule, &field, message)) continue;
    }
    tc_args_reflect_field(printer, &object, &state, known, &field, rule ? rule->inner : NULL);
  }
  tc_args_end_array(printer, &state);
  tc_object_close(printer, &object);
  printer->depth--;
}
