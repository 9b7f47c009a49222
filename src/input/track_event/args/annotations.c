// Prints debug annotations.
#include "base/json_copy.h"
#include "base/json_text.h"
#include "fields.h"
#include "input/track_event/args/printer.h"

static const tc_anomaly UNKNOWN_TYPE = {"unknown_arg_type",
                                        "args of a message type that the trace does not define, left out"};

#define NESTED(name) PB_DebugAnnotation_NestedValue_##name

// What an annotation holds. The value's number is 0 if there is none.
typedef struct {
  tc_field key, value, type_name;
  tc_str bytes;
  const tc_schema_type *type;
} annotation;

// Of several values, the one with the highest of these counts.
static const uint8_t VALUE_RANKS[] = {
    [PB_DebugAnnotation_dict_entries] = 12, [PB_DebugAnnotation_array_values] = 11,
    [PB_DebugAnnotation_bool_value] = 10,   [PB_DebugAnnotation_uint_value] = 9,
    [PB_DebugAnnotation_int_value] = 8,     [PB_DebugAnnotation_double_value] = 7,
    [PB_DebugAnnotation_string_value] = 6,  [PB_DebugAnnotation_string_value_iid] = 5,
    [PB_DebugAnnotation_pointer_value] = 4, [PB_DebugAnnotation_legacy_json_value] = 3,
    [PB_DebugAnnotation_proto_value] = 2,   [PB_DebugAnnotation_nested_value] = 1,
};

TC_INLINE void parse(tc_str bytes, annotation *parsed) {
  parsed->key.number = parsed->value.number = parsed->type_name.number = 0;
  parsed->bytes = bytes;
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_DebugAnnotation_name_iid ||
        (field.number == PB_DebugAnnotation_name && !parsed->key.number)) {
      parsed->key = field;
    } else if (field.number == PB_DebugAnnotation_proto_type_name ||
               field.number == PB_DebugAnnotation_proto_type_name_iid) {
      parsed->type_name = field;
    } else if (field.number < TC_COUNT_OF(VALUE_RANKS) &&
               VALUE_RANKS[field.number] > VALUE_RANKS[parsed->value.number]) {
      parsed->value = field;
    }
  }
}

// Gives a field that may be an iid its text.
TC_INLINE bool resolve(tc_args_printer *printer, tc_field *field, uint32_t table) {
  return field->number && (field->type == TC_WIRE_BYTES || tc_args_find(printer, table, field->value, &field->bytes));
}

// False if there is no value to print.
TC_INLINE bool resolve_value(tc_args_printer *printer, annotation *parsed) {
  if (parsed->value.number == PB_DebugAnnotation_string_value_iid) {
    return resolve(printer, &parsed->value, PB_InternedData_debug_annotation_string_values);
  }
  if (parsed->value.number != PB_DebugAnnotation_proto_value) return parsed->value.number;
  bool has_name = resolve(printer, &parsed->type_name, PB_InternedData_debug_annotation_value_type_names);
  parsed->type = has_name ? tc_schema_find_type(printer->trace->event_schema, parsed->type_name.bytes) : NULL;
  if (parsed->type && !parsed->type->is_enum) return true;
  tc_args_count(printer, &UNKNOWN_TYPE);
  return false;
}

static void put_bool(tc_buf *out, uint64_t value) { tc_buf_put(out, value ? TC_STR("true") : TC_STR("false")); }
static void open_array(tc_args_printer *printer) { tc_buf_put_byte(printer->out, printer->marks_arrays ? '(' : '['); }

static void put_nested_value(tc_args_printer *printer, tc_str nested);

static bool next_numbered(tc_cursor *cursor, uint32_t number, tc_field *field) {
  while (tc_cursor_next_cold(cursor, field)) {
    if (field->number == number) return true;
  }
  return false;
}

static void put_nested_members(tc_args_printer *printer, tc_str nested, bool is_dict) {
  tc_cursor keys = tc_cursor_over(nested), values = keys;
  tc_field key, value;
  if (is_dict) {
    tc_object object = tc_object_open(printer);
    while (next_numbered(&keys, NESTED(dict_keys), &key) && next_numbered(&values, NESTED(dict_values), &value)) {
      tc_object_key(printer, &object, key.bytes);
      put_nested_value(printer, value.bytes);
    }
    tc_object_close(printer, &object);
    return;
  }
  open_array(printer);
  for (bool is_first = true; next_numbered(&values, NESTED(array_values), &value); is_first = false) {
    if (!is_first) tc_buf_put_byte(printer->out, ',');
    put_nested_value(printer, value.bytes);
  }
  tc_buf_put_byte(printer->out, ']');
}

static void put_nested_value(tc_args_printer *printer, tc_str nested) {
  uint64_t type = 0;
  tc_field scalar = {0};
  TC_EACH_FIELD(field, nested) {
    if (field.number == NESTED(nested_type)) type = field.value;
    if (field.number >= NESTED(int_value) && field.number <= NESTED(string_value)) scalar = field;
  }
  if (type == NESTED(NestedType_DICT) || type == NESTED(NestedType_ARRAY)) {
    if (!tc_args_descend(printer)) return;
    put_nested_members(printer, nested, type == NESTED(NestedType_DICT));
    printer->depth--;
    return;
  }
  switch (scalar.number) {
    case NESTED(int_value): tc_buf_put_int(printer->out, (int64_t)scalar.value); break;
    case NESTED(double_value): tc_args_put_real(printer, tc_double_from_bits(scalar.value)); break;
    case NESTED(bool_value): put_bool(printer->out, scalar.value); break;
    case NESTED(string_value): tc_json_put_string(printer->out, scalar.bytes); break;
    default: TC_BUF_PUT(printer->out, "null");
  }
}

static void put_value(tc_args_printer *printer, const annotation *parsed);

static void put_dict(tc_args_printer *printer, tc_str bytes) {
  tc_object object = tc_object_open(printer);
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_DebugAnnotation_dict_entries) tc_args_put_annotation(printer, &object, field.bytes);
  }
  tc_object_close(printer, &object);
}

static void put_array(tc_args_printer *printer, tc_str bytes) {
  open_array(printer);
  bool has_items = false;
  TC_EACH_FIELD(field, bytes) {
    if (field.number != PB_DebugAnnotation_array_values) continue;
    annotation item;
    parse(field.bytes, &item);
    if (!resolve_value(printer, &item)) continue;
    if (has_items) tc_buf_put_byte(printer->out, ',');
    put_value(printer, &item);
    has_items = true;
  }
  tc_buf_put_byte(printer->out, ']');
}

static void put_embedded_json(tc_args_printer *printer, tc_str text) {
  tc_buf *out = printer->out;
  size_t start = out->size;
  if (!tc_json_copy(out, text)) tc_json_put_string(out, text);
  bool is_in_string = false;
  for (size_t at = start; printer->marks_arrays && at < out->size; at++) {
    is_in_string ^= out->data[at] == '"';
    if (out->data[at] == '[' && !is_in_string) out->data[at] = '(';
    at += out->data[at] == '\\';
  }
}

static void put_pointer(tc_args_printer *printer, uint64_t address) {
  bool is_typed = printer->style == TC_ARGS_TYPED;
  tc_buf_put(printer->out, is_typed ? TC_STR("p") : TC_STR("\"0x"));
  tc_buf_put_hex(printer->out, address);
  if (!is_typed) tc_buf_put_byte(printer->out, '"');
}

static void put_value(tc_args_printer *printer, const annotation *parsed) {
  const tc_field *value = &parsed->value;
  switch (value->number) {
    case PB_DebugAnnotation_dict_entries:
    case PB_DebugAnnotation_array_values:
      if (!tc_args_descend(printer)) return;
      (value->number == PB_DebugAnnotation_dict_entries ? put_dict : put_array)(printer, parsed->bytes);
      printer->depth--;
      break;
    case PB_DebugAnnotation_bool_value: put_bool(printer->out, value->value); break;
    case PB_DebugAnnotation_uint_value: tc_args_put_unsigned(printer, value->value); break;
    case PB_DebugAnnotation_int_value: tc_buf_put_int(printer->out, (int64_t)value->value); break;
    case PB_DebugAnnotation_double_value: tc_args_put_real(printer, tc_double_from_bits(value->value)); break;
    case PB_DebugAnnotation_pointer_value: put_pointer(printer, value->value); break;
    case PB_DebugAnnotation_proto_value: tc_args_put_message(printer, parsed->type, value->bytes, NULL); break;
    case PB_DebugAnnotation_nested_value: put_nested_value(printer, value->bytes); break;
    case PB_DebugAnnotation_legacy_json_value: put_embedded_json(printer, value->bytes); break;
    default: tc_json_put_string(printer->out, value->bytes);
  }
}

void tc_args_put_annotation(tc_args_printer *printer, tc_object *object, tc_str bytes) {
  annotation parsed;
  parse(bytes, &parsed);
  if (!resolve(printer, &parsed.key, PB_InternedData_debug_annotation_names) || !resolve_value(printer, &parsed))
    return;
  tc_object_key(printer, object, parsed.key.bytes);
  put_value(printer, &parsed);
}
