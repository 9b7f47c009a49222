// The top level of an event's args: typed fields, annotations, and what a slice's end adds.
#include "base/json_copy.h"
#include "base/json_text.h"
#include "fields.h"
#include "input/track_event/args/layout.h"
#include "input/track_event/args/printer.h"

enum { TYPED_FIELDS = 1, ANNOTATIONS = 2, ALL_FIELDS = TYPED_FIELDS | ANNOTATIONS };

// A member that the args get unless they have its key.
typedef struct {
  tc_str key;
  // Its value is this string or, if that is empty, an empty object.
  tc_str text;
} fallback;

tc_args_printer *tc_args_printer_create(tc_trace *trace, tc_args_style style) {
  tc_args_printer *printer = TC_NEW(trace->ctx, tc_args_printer);
  if (!printer) return NULL;
  printer->trace = trace;
  printer->style = style;
  printer->scratch = tc_buf_make(trace->ctx);
  printer->merger.ctx = trace->ctx;
  return printer;
}

// Marks each field of TrackEvent with the number of its rule, counting from 1.
static bool prepare_schema(tc_args_printer *printer) {
  if (!tc_trace_need_event_schema(printer->trace)) return false;
  const tc_schema *schema = printer->trace->event_schema;
  printer->event_type = tc_schema_find_type(schema, TC_STR("perfetto.protos.TrackEvent"));
  printer->annotation_type = tc_schema_find_type(schema, TC_STR("perfetto.protos.DebugAnnotation"));
  for (uint32_t index = 0; index < printer->event_type->fields.count; index++) {
    tc_schema_field *field = printer->event_type->fields.items[index];
    for (uint8_t rule = 0; tc_event_rules[rule].field.size; rule++) {
      if (tc_str_equals(tc_event_rules[rule].field, field->name)) field->mark = rule + 1;
    }
  }
  return true;
}

// Writes the members of an object that is JSON already, as if each key might be a repeat.
static void put_json_members(tc_args_printer *printer, tc_object *object, tc_str json) {
  tc_buf *out = printer->out;
  size_t start = out->size;
  printer->may_have_duplicate = true;
  if (!tc_json_copy(out, json) || tc_failed(out->ctx)) return;
  if (out->data[start] != '{' || out->size - start == 2) {
    out->size = start;
    return;
  }
  out->size--;
  out->data[start] = ',';
  if (!object->has_members) memmove(out->data + start, out->data + start + 1, --out->size - start);
  object->has_members = true;
}

static void put_typed_field(tc_args_printer *printer, tc_object *object, tc_reflection *state, const tc_field *field) {
  if (field->number == TC_ARGS_JSON_FIELD || field->number == TC_ARGS_FRAMES_FIELD) {
    (field->number == TC_ARGS_JSON_FIELD ? put_json_members : tc_args_put_frames)(printer, object, field->bytes);
    return;
  }
  const tc_schema_field *known = tc_schema_find_field(printer->trace->event_schema, printer->event_type, field->number);
  if (!known) {
    static const tc_anomaly UNKNOWN_FIELD = {"unknown_extension",
                                             "typed args that the trace does not describe, left out"};
    tc_args_count(printer, &UNKNOWN_FIELD);
    return;
  }
  const tc_rule *rule = known->mark ? &tc_event_rules[known->mark - 1] : NULL;
  if (rule && rule->apply) {
    tc_args_end_array(printer, state);
    if (rule->apply(printer, object, rule, field, TC_STR(""))) return;
  }
  tc_args_reflect_field(printer, object, state, known, field, rule ? rule->inner : NULL);
}

static void put_members(tc_args_printer *printer, tc_object *object, tc_str args, int which) {
  tc_cursor cursor = tc_cursor_over(args);
  if (!tc_cursor_bytes(&cursor, &printer->references)) return;
  printer->next_reference = tc_cursor_over(printer->references);
  printer->reference_detours = 0;
  tc_reflection state = {0};
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number != PB_TrackEvent_debug_annotations) {
      if (which & TYPED_FIELDS) put_typed_field(printer, object, &state, &field);
    } else if (which & ANNOTATIONS) {
      tc_args_end_array(printer, &state);
      tc_args_put_annotation(printer, object, field.bytes);
    }
  }
  tc_args_end_array(printer, &state);
}

static void put_fallback(tc_args_printer *printer, tc_object *object, fallback member) {
  if (!member.key.size) return;
  tc_object_key(printer, object, member.key);
  if (member.text.size) {
    tc_json_put_string(printer->out, member.text);
  } else {
    TC_BUF_PUT(printer->out, "{}");
  }
}

// Writes one kind of field as an object of its own.
static void put_layer(tc_args_printer *printer, tc_str args, int which) {
  bool is_wrapped = which == ANNOTATIONS && printer->style == TC_ARGS_TYPED;
  size_t start = printer->out->size;
  if (is_wrapped) TC_BUF_PUT(printer->out, "{\"debug\":");
  tc_object object = tc_object_open(printer);
  put_members(printer, &object, args, which);
  tc_object_close(printer, &object);
  if (!is_wrapped) return;
  if (!object.has_members) printer->out->size = start;
  tc_buf_put(printer->out, object.has_members ? TC_STR("}") : TC_STR("{}"));
}

static void print_merged(tc_args_printer *printer, tc_buf *out, const tc_str *both, fallback member,
                         bool only_changes) {
  tc_buf *scratch = printer->out = &printer->scratch;
  scratch->size = 0;
  printer->marks_arrays = true;
  tc_object object = tc_object_open(printer);
  put_fallback(printer, &object, member);
  tc_object_close(printer, &object);
  // Typed fields of the begin and of the end, and then their annotations.
  size_t ends[5] = {scratch->size};
  for (int part = 0; part < 4; part++) {
    put_layer(printer, both[part % 2], part < 2 ? TYPED_FIELDS : ANNOTATIONS);
    ends[part + 1] = scratch->size;
  }
  printer->marks_arrays = false;
  if (tc_failed(out->ctx) || !tc_merger_start(&printer->merger)) return;
  tc_merger_add(&printer->merger, (tc_str){scratch->data, ends[0]}, 0, false);
  for (int part = 0; part < 4; part++) {
    tc_str text = tc_str_between(scratch->data + ends[part], scratch->data + ends[part + 1]);
    tc_merger_add(&printer->merger, text, (uint8_t)(1 + part / 2), part % 2);
  }
  tc_merger_print(&printer->merger, out, only_changes);
}

// Args that are JSON already, and that nothing is added to, need no look at their keys.
static bool print_if_json(tc_buf *out, tc_str args) {
  if (args.size < 2 || args.data[0] || args.data[1] != (TC_ARGS_JSON_FIELD << 3 | TC_WIRE_BYTES)) return false;
  return tc_json_copy(out, tc_find_field(tc_str_skip(args, 1), TC_ARGS_JSON_FIELD).bytes);
}

static void print(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args, fallback member,
                  bool only_changes) {
  if (!member.key.size && !end_args.size) {
    if (!args.size || only_changes) TC_BUF_PUT(out, "{}");
    if (!args.size || only_changes || print_if_json(out, args)) return;
  }
  if (!printer->event_type && !prepare_schema(printer)) return;
  size_t start = out->size;
  printer->out = out;
  printer->may_have_duplicate = printer->style == TC_ARGS_TYPED;
  if (!printer->may_have_duplicate) {
    tc_object object = tc_object_open(printer);
    put_members(printer, &object, args, ALL_FIELDS);
    if (only_changes) {
      // The begin's members were written only to learn their keys.
      out->size = TC_MIN(out->size, start + 1);
      object.has_members = false;
    }
    put_members(printer, &object, end_args, ALL_FIELDS);
    put_fallback(printer, &object, member);
    tc_object_close(printer, &object);
  }
  if (!printer->may_have_duplicate) return;
  out->size = start;
  print_merged(printer, out, (const tc_str[]){args, end_args}, member, only_changes);
}

void tc_args_print(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args, tc_str track_name) {
  print(printer, out, args, end_args, (fallback){track_name.size ? TC_STR("track_name") : TC_STR(""), track_name},
        false);
}

void tc_args_print_changes(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args) {
  print(printer, out, args, end_args, (fallback){0}, true);
}

void tc_args_print_snapshot(tc_args_printer *printer, tc_buf *out, tc_str args) {
  print(printer, out, args, TC_STR(""), (fallback){TC_STR("snapshot")}, false);
}

void tc_args_from_json(tc_buf *args, tc_str json_object) {
  tc_put_varint(args, 0);
  tc_put_bytes_field(args, TC_ARGS_JSON_FIELD, json_object);
}
