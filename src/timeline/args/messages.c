#include "timeline/args/messages.h"

tc_arg_value tc_arg_of_number(tc_field_type type, uint64_t bits) {
  switch (type) {
    case TC_TYPE_DOUBLE: return tc_arg_real(tc_double_from_bits(bits));
    case TC_TYPE_FLOAT: return tc_arg_real(tc_float_from_bits((uint32_t)bits));
    case TC_TYPE_BOOL: return tc_arg_bool(bits != 0);
    case TC_TYPE_SINT32:
    case TC_TYPE_SINT64: return tc_arg_int(tc_unzigzag(bits));
    case TC_TYPE_SFIXED32: return tc_arg_int((int32_t)bits);
    case TC_TYPE_UINT32:
    case TC_TYPE_UINT64:
    case TC_TYPE_FIXED32:
    case TC_TYPE_FIXED64: return tc_arg_uint(bits);
    default: return tc_arg_int((int64_t)bits);
  }
}

bool tc_is_generic_event(const tc_schema_field *event) {
  return event->target->is_builtin && tc_str_equals(event->name, TC_STR("generic"));
}

static tc_str string_named(const tc_schema_type *type, tc_str message, tc_str name) {
  for (uint32_t index = 0; index < type->fields.count; index++) {
    const tc_schema_field *field = type->fields.items[index];
    if (tc_str_equals(field->name, name)) return tc_find_field(message, field->number).bytes;
  }
  return TC_STR("");
}

tc_str tc_kernel_event_name(const tc_trace *trace, const tc_kernel_event *event) {
  const tc_schema_field *known = tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, event->number);
  return tc_is_generic_event(known) ? string_named(known->target, event->payload, TC_STR("event_name")) : known->name;
}

// A field of a generic event is a message with a name and a value of one of several types.
static void visit_named_field(const tc_schema *schema, const tc_schema_type *type, tc_str message,
                              tc_arg_visitor *visitor) {
  tc_str key = {0};
  tc_arg_value value = {TC_ARG_NULL};
  TC_EACH_FIELD(part, message) {
    const tc_schema_field *known = tc_schema_find_field(schema, type, part.number);
    if (!known) continue;
    if (tc_str_equals(known->name, TC_STR("name"))) {
      key = part.bytes;
    } else if (part.type == TC_WIRE_BYTES) {
      value = tc_arg_string(part.bytes);
    } else {
      value = tc_arg_of_number(known->type, part.value);
    }
  }
  if (value.type != TC_ARG_NULL) visitor->visit(visitor, &key, &value);
}

void tc_kernel_event_walk(const tc_trace *trace, const tc_kernel_event *event, tc_arg_visitor *visitor) {
  const tc_schema *schema = trace->ftrace_schema;
  const tc_schema_field *kind = schema ? tc_schema_find_field(schema, trace->ftrace_event_type, event->number) : NULL;
  if (!kind || !kind->target) return;
  bool is_generic = tc_is_generic_event(kind);
  tc_field_run run = {visitor};
  TC_EACH_FIELD(field, event->payload) {
    const tc_schema_field *known = tc_schema_find_field(schema, kind->target, field.number);
    if (!known) continue;
    if (is_generic) {
      if (known->target) visit_named_field(schema, known->target, field.bytes, visitor);
    } else if (field.number == event->symbol_field || known->wire_type == TC_WIRE_BYTES) {
      tc_str text = field.number == event->symbol_field ? event->symbol : field.bytes;
      tc_arg_visit(visitor, tc_field_run_key(&run, known), tc_arg_string(text));
    } else {
      tc_values values = tc_values_of(&field, known->wire_type);
      for (uint64_t bits; tc_values_next(&values, &bits);) {
        tc_arg_visit(visitor, tc_field_run_key(&run, known), tc_arg_of_number(known->type, bits));
      }
    }
  }
  tc_field_run_end(&run);
}
