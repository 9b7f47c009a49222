// Walks debug annotations.
#include "base/json_copy.h"
#include "fields.h"
#include "input/track_event/args/walker.h"

static const tc_anomaly UNKNOWN_TYPE = {"unknown_arg_type",
                                        "args of a message type that the trace does not define, left out", TC_CAVEAT};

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
TC_INLINE bool resolve(tc_walker *walker, tc_field *field, uint32_t table) {
  return field->number && (field->type == TC_WIRE_BYTES || tc_walker_find(walker, table, field->value, &field->bytes));
}

// False if there is no value to visit.
TC_INLINE bool resolve_value(tc_walker *walker, annotation *parsed) {
  if (parsed->value.number == PB_DebugAnnotation_string_value_iid) {
    return resolve(walker, &parsed->value, PB_InternedData_debug_annotation_string_values);
  }
  if (parsed->value.number != PB_DebugAnnotation_proto_value) return parsed->value.number;
  bool has_name = resolve(walker, &parsed->type_name, PB_InternedData_debug_annotation_value_type_names);
  parsed->type = has_name ? tc_schema_find_type(walker->trace->event_schema, parsed->type_name.bytes) : NULL;
  if (parsed->type && !parsed->type->is_enum) return true;
  tc_count(walker->trace->ctx, &UNKNOWN_TYPE);
  return false;
}

static bool next_numbered(tc_cursor *cursor, uint32_t number, tc_field *field) {
  while (tc_cursor_next_cold(cursor, field)) {
    if (field->number == number) return true;
  }
  return false;
}

static tc_arg_value nested_scalar(const tc_field *field) {
  switch (field->number) {
    case NESTED(int_value): return tc_arg_int((int64_t)field->value);
    case NESTED(double_value): return tc_arg_real(tc_double_from_bits(field->value));
    case NESTED(bool_value): return tc_arg_bool(field->value != 0);
    case NESTED(string_value): return tc_arg_string(field->bytes);
    default: return (tc_arg_value){TC_ARG_NULL};
  }
}

// A NestedValue is the older way to write objects and arrays. An object has a list of keys and a list of values.
static void walk_nested_value(tc_walker *walker, const tc_str *key, tc_str nested) {
  uint64_t type = 0;
  tc_field scalar = {0};
  TC_EACH_FIELD(field, nested) {
    if (field.number == NESTED(nested_type)) type = field.value;
    if (field.number >= NESTED(int_value) && field.number <= NESTED(string_value)) scalar = field;
  }
  tc_cursor names = tc_cursor_over(nested), values = names;
  tc_field name, value;
  if (type == NESTED(NestedType_DICT)) {
    if (!tc_walker_open(walker, key, TC_ARG_OBJECT)) return;
    while (next_numbered(&names, NESTED(dict_keys), &name) && next_numbered(&values, NESTED(dict_values), &value)) {
      walk_nested_value(walker, &name.bytes, value.bytes);
    }
    tc_walker_close(walker, TC_ARG_OBJECT);
  } else if (type == NESTED(NestedType_ARRAY)) {
    if (!tc_walker_open(walker, key, TC_ARG_ARRAY)) return;
    while (next_numbered(&values, NESTED(array_values), &value)) walk_nested_value(walker, NULL, value.bytes);
    tc_walker_close(walker, TC_ARG_ARRAY);
  } else {
    tc_arg_visit(walker->visitor, key, nested_scalar(&scalar));
  }
}

static void walk_value(tc_walker *walker, const tc_str *key, const annotation *parsed);

static void walk_dict(tc_walker *walker, const tc_str *key, tc_str bytes) {
  if (!tc_walker_open(walker, key, TC_ARG_OBJECT)) return;
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_DebugAnnotation_dict_entries) tc_walk_annotation(walker, field.bytes);
  }
  tc_walker_close(walker, TC_ARG_OBJECT);
}

static void walk_array(tc_walker *walker, const tc_str *key, tc_str bytes) {
  if (!tc_walker_open(walker, key, TC_ARG_ARRAY)) return;
  TC_EACH_FIELD(field, bytes) {
    if (field.number != PB_DebugAnnotation_array_values) continue;
    annotation item;
    parse(field.bytes, &item);
    if (resolve_value(walker, &item)) walk_value(walker, NULL, &item);
  }
  tc_walker_close(walker, TC_ARG_ARRAY);
}

// Text that is not valid JSON stays a string.
static void visit_embedded_json(tc_walker *walker, const tc_str *key, tc_str text) {
  tc_buf *compact = &walker->text;
  if (tc_json_copy(compact, text) && !tc_failed(compact->ctx)) {
    tc_arg_visit(walker->visitor, key,
                 (tc_arg_value){TC_ARG_JSON, .series = TC_ANNOTATION_SERIES, .text = tc_buf_view(compact)});
  } else {
    tc_walker_string(walker, key, text);
  }
  compact->size = 0;
}

static void walk_value(tc_walker *walker, const tc_str *key, const annotation *parsed) {
  const tc_field *field = &parsed->value;
  tc_arg_visitor *visitor = walker->visitor;
  switch (field->number) {
    case PB_DebugAnnotation_dict_entries: walk_dict(walker, key, parsed->bytes); break;
    case PB_DebugAnnotation_array_values: walk_array(walker, key, parsed->bytes); break;
    case PB_DebugAnnotation_proto_value: tc_walk_message(walker, key, parsed->type, field->bytes, NULL); break;
    case PB_DebugAnnotation_nested_value: walk_nested_value(walker, key, field->bytes); break;
    case PB_DebugAnnotation_legacy_json_value: visit_embedded_json(walker, key, field->bytes); break;
    case PB_DebugAnnotation_int_value: tc_arg_visit(visitor, key, tc_arg_int((int64_t)field->value)); break;
    case PB_DebugAnnotation_uint_value: tc_arg_visit(visitor, key, tc_arg_uint(field->value)); break;
    case PB_DebugAnnotation_bool_value: tc_arg_visit(visitor, key, tc_arg_bool(field->value != 0)); break;
    case PB_DebugAnnotation_double_value:
      tc_arg_visit(visitor, key, tc_arg_real(tc_double_from_bits(field->value)));
      break;
    case PB_DebugAnnotation_pointer_value:
      tc_arg_visit(visitor, key, (tc_arg_value){TC_ARG_POINTER, .integer = (int64_t)field->value});
      break;
    default: tc_walker_string(walker, key, field->bytes);
  }
}

void tc_walk_annotation(tc_walker *walker, tc_str bytes) {
  annotation parsed;
  parse(bytes, &parsed);
  bool has_key = resolve(walker, &parsed.key, PB_InternedData_debug_annotation_names);
  if (has_key && resolve_value(walker, &parsed)) walk_value(walker, &parsed.key.bytes, &parsed);
}
