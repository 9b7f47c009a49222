#include "timeline/args/args.h"

#include "base/json_value.h"

// A member of the plain form is a byte with its type, its key, and a number, which for a string is the size of
// the bytes that follow.
static void add(tc_buf *args, tc_str key, tc_arg_value value) {
  uint8_t *at = tc_buf_reserve(args, 2 + 2 * TC_MAX_VARINT_BYTES + key.size + value.text.size);
  if (!at) return;
  if (!args->size) *at++ = TC_ARGS_PLAIN;
  *at++ = (uint8_t)value.type;
  at = tc_copy(tc_encode_varint(at, key.size), key.data, key.size);
  bool is_string = value.type == TC_ARG_STRING;
  at = tc_encode_varint(at, is_string ? value.text.size : (uint64_t)value.integer);
  tc_buf_commit(args, is_string ? tc_copy(at, value.text.data, value.text.size) : at);
}

void tc_args_add_int(tc_buf *args, tc_str key, int64_t value) { add(args, key, tc_arg_int(value)); }
void tc_args_add_uint(tc_buf *args, tc_str key, uint64_t value) { add(args, key, tc_arg_uint(value)); }
void tc_args_add_bool(tc_buf *args, tc_str key, bool value) { add(args, key, tc_arg_bool(value)); }
void tc_args_add_real(tc_buf *args, tc_str key, double value) { add(args, key, tc_arg_real(value)); }
void tc_args_add_text(tc_buf *args, tc_str key, tc_str value) { add(args, key, tc_arg_string(value)); }

void tc_args_from_json(tc_buf *args, tc_str json_object) {
  tc_buf_put_byte(args, TC_ARGS_JSON_TEXT);
  tc_buf_put(args, json_object);
}

static void walk_plain(tc_str content, tc_arg_visitor *visitor) {
  for (tc_cursor cursor = tc_cursor_over(content); !tc_cursor_is_done(&cursor);) {
    tc_arg_value value = {(tc_arg_type)*cursor.at++};
    tc_str key;
    if (!tc_cursor_bytes(&cursor, &key)) return;
    if (value.type != TC_ARG_STRING) {
      value.integer = (int64_t)tc_record_varint(&cursor);
    } else if (!tc_cursor_bytes(&cursor, &value.text)) {
      return;
    }
    visitor->visit(visitor, &key, &value);
  }
}

void tc_args_walk_json(tc_ctx *ctx, tc_str json, uint64_t series, tc_arg_visitor *visitor) {
  tc_buf unescaped = tc_buf_make(ctx);
  for (tc_json_children each = tc_json_children_of(json); tc_json_next(&each);) {
    unescaped.size = 0;
    tc_json_unescape(&unescaped, each.key);
    tc_str key = tc_buf_view(&unescaped);
    tc_arg_visit(visitor, each.is_object ? &key : NULL,
                 (tc_arg_value){TC_ARG_JSON, .series = series, .text = each.value});
  }
  tc_buf_free(&unescaped);
}

void tc_args_walk(tc_trace *trace, tc_str args, unsigned groups, tc_arg_visitor *visitor) {
  if (!args.size) return;
  tc_args_form form = args.data[0];
  tc_str content = tc_str_skip(args, 1);
  if (form == TC_ARGS_TRACK_EVENT) trace->args_reader->walk(trace->args_reader, content, groups, visitor);
  if (form == TC_ARGS_PLAIN && groups & TC_ARGS_FIELDS) walk_plain(content, visitor);
  if (form == TC_ARGS_JSON_TEXT && groups & TC_ARGS_OF_JSON_EVENT) tc_args_walk_json(trace->ctx, content, 0, visitor);
}
