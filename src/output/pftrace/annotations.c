#include "output/pftrace/annotations.h"

#include <math.h>

#include "base/json_value.h"
#include "fields.h"

// JSON below this depth stays text, which readers take apart themselves. That bounds our recursion.
enum { MAX_JSON_DEPTH = 16 };

struct tc_open_annotation {
  tc_nested nested;
  // The size of the output when it had no child yet.
  size_t empty_size;
};

// Opens an annotation, and leaves room for one number in it. NULL when out of memory.
TC_INLINE uint8_t *open_annotation(tc_annotation_writer *writer, const tc_str *key, bool is_outermost,
                                   tc_nested *nested) {
  tc_buf *out = writer->packets->out;
  uint32_t iid = key ? tc_packet_intern(writer->packets, TC_ARG_KEYS, *key) : 0;
  uint8_t *at = tc_buf_reserve(out, TC_EVENT_ROOM);
  if (!at) return NULL;
  uint32_t inner_field = key ? PB_DebugAnnotation_dict_entries : PB_DebugAnnotation_array_values;
  at = tc_encode_open(out, at, is_outermost ? PB_TrackEvent_debug_annotations : inner_field, nested);
  if (iid) return tc_encode_varint_field(at, PB_DebugAnnotation_name_iid, iid);
  // An empty key cannot be interned.
  return key ? tc_encode_varint(tc_encode_varint(at, PB_DebugAnnotation_name << 3 | TC_WIRE_BYTES), 0) : at;
}

TC_INLINE void put_number(tc_buf *out, uint8_t *at, uint32_t field, int64_t value) {
  tc_buf_commit(out, tc_encode_varint_field(at, field, (uint64_t)value));
}

TC_INLINE void put_string(tc_annotation_writer *writer, uint8_t *at, tc_str text) {
  tc_buf *out = writer->packets->out;
  uint32_t iid = tc_packet_intern(writer->packets, TC_ARG_STRINGS, text);
  if (iid) {
    put_number(out, at, PB_DebugAnnotation_string_value_iid, iid);
  } else {
    tc_put_bytes_field(out, PB_DebugAnnotation_string_value, text);
  }
}

// Whether a double would keep the number: not a whole one past 64 bits, nor one past the doubles' own range.
static bool read_real(tc_str number, double *real) {
  bool is_whole = tc_str_find(number, '.') == number.size && tc_str_find(number, 'e') == number.size &&
                  tc_str_find(number, 'E') == number.size;
  return !is_whole && tc_json_double(number, real) && isfinite(*real);
}

static void put_json(tc_annotation_writer *writer, const tc_str *key, tc_str json, uint32_t depth);

static void put_json_children(tc_annotation_writer *writer, tc_str json, uint32_t depth) {
  for (tc_json_children each = tc_json_children_of(json); tc_json_next(&each);) {
    tc_str key = each.is_object ? tc_json_text(tc_json_quoted_key(each.key), &writer->key) : TC_STR("");
    put_json(writer, each.is_object ? &key : NULL, each.value, depth);
  }
}

// What annotations have no form for, such as null or an empty array, stays JSON text.
static void put_json(tc_annotation_writer *writer, const tc_str *key, tc_str json, uint32_t depth) {
  tc_buf *out = writer->packets->out;
  tc_nested nested;
  uint8_t *at = open_annotation(writer, key, !depth, &nested);
  if (!at) return;
  tc_buf_commit(out, at);
  uint8_t first = json.data[0];
  int64_t integer;
  double real;
  if (first == '"') {
    put_string(writer, at, tc_json_text(json, &writer->text));
  } else if ((first == '{' || first == '[') && json.size > 2 && depth < MAX_JSON_DEPTH) {
    put_json_children(writer, json, depth + 1);
  } else if (first == 't' || first == 'f') {
    put_number(out, at, PB_DebugAnnotation_bool_value, first == 't');
  } else if (tc_str_to_int(json, &integer)) {
    put_number(out, at, PB_DebugAnnotation_int_value, integer);
  } else if (read_real(json, &real)) {
    tc_put_double_field(out, PB_DebugAnnotation_double_value, real);
  } else {
    tc_put_bytes_field(out, PB_DebugAnnotation_legacy_json_value, json);
  }
  tc_close_short(out, nested);
}

static void visit(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value) {
  tc_annotation_writer *writer = (tc_annotation_writer *)self;
  tc_buf *out = writer->packets->out;
  if (value->type == TC_ARG_JSON || value->type == TC_ARG_NULL) {
    put_json(writer, key, value->type == TC_ARG_JSON ? value->text : TC_STR("null"), writer->open.count);
    return;
  }
  tc_nested nested;
  uint8_t *at = open_annotation(writer, key, !writer->open.count, &nested);
  if (!at) return;
  tc_buf_commit(out, at);
  switch (value->type) {
    case TC_ARG_INT: put_number(out, at, PB_DebugAnnotation_int_value, value->integer); break;
    case TC_ARG_UINT: put_number(out, at, PB_DebugAnnotation_uint_value, value->integer); break;
    case TC_ARG_BOOL: put_number(out, at, PB_DebugAnnotation_bool_value, value->integer); break;
    case TC_ARG_POINTER: put_number(out, at, PB_DebugAnnotation_pointer_value, value->integer); break;
    case TC_ARG_REAL: tc_put_double_field(out, PB_DebugAnnotation_double_value, value->real); break;
    case TC_ARG_STRING: put_string(writer, at, value->text); break;
    default: TC_VEC_PUSH(out->ctx, &writer->open, (struct tc_open_annotation){nested, out->size}); return;
  }
  tc_close_short(out, nested);
}

static void close_container(tc_arg_visitor *self, tc_arg_type type) {
  tc_annotation_writer *writer = (tc_annotation_writer *)self;
  tc_buf *out = writer->packets->out;
  if (tc_failed(out->ctx)) return;
  struct tc_open_annotation open = writer->open.items[--writer->open.count];
  if (out->size == open.empty_size)
    tc_put_bytes_field(out, PB_DebugAnnotation_legacy_json_value, type == TC_ARG_ARRAY ? TC_STR("[]") : TC_STR("{}"));
  tc_put_close(out, open.nested);
}

tc_annotation_writer tc_annotation_writer_make(tc_trace *trace, tc_packet_writer *packets) {
  return (tc_annotation_writer){
      {visit, close_container}, trace, packets, .key = tc_buf_make(trace->ctx), .text = tc_buf_make(trace->ctx)};
}

void tc_annotations_write(tc_annotation_writer *writer, tc_str args) {
  tc_args_walk(writer->trace, args, TC_ARGS_ALL_GROUPS, &writer->visitor);
}
