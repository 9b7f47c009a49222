// Members are written straight to the output as they are walked. That is right unless a key comes twice; then the
// object is written again, from a tree that has merged them.
#include "output/json/args.h"

#include "base/json_text.h"
#include "base/numbers.h"
#include "timeline/args/tree.h"

enum { MAX_TRACKED_KEYS = 512 };
// For a member's punctuation and its value, if that is no text.
enum { MEMBER_ROOM = 2 * TC_NUMBER_ROOM };

typedef struct {
  // Where its keys start in `key_hashes`.
  uint32_t first_key;
  // A bit for each of its keys, which spares most of them a search.
  uint64_t key_filter;
} open_object;

struct tc_args_printer {
  tc_arg_visitor visitor;
  tc_trace *trace;
  tc_arg_tree *tree;
  tc_buf *out;
  bool needs_comma, may_have_repeat;
  open_object innermost;
  TC_VEC(open_object) outer_objects;
  // Those of all objects that are open.
  uint32_t key_hashes[MAX_TRACKED_KEYS];
  uint32_t key_count;
};

// A collision only sends the event the slow way, so this may be cheap.
TC_INLINE uint32_t hash_key(tc_str key) {
  uint64_t word = key.size;
  if (key.size >= 8) {
    word += tc_load_u64(key.data) * 31 + tc_load_u64(key.data + key.size - 8);
  } else {
    for (size_t at = 0; at < key.size; at++) word = word << 8 | key.data[at];
  }
  return (uint32_t)((word ^ word >> 29) * 0x9e3779b97f4a7c15U >> 32);
}

// Returns whether the innermost object may have had the key already.
TC_INLINE bool note_key(tc_args_printer *printer, tc_str key) {
  if (printer->key_count == MAX_TRACKED_KEYS) return true;
  uint32_t hash = hash_key(key);
  uint64_t bit = (uint64_t)1 << (hash >> 26);
  if (printer->innermost.key_filter & bit) {
    for (uint32_t index = printer->innermost.first_key; index < printer->key_count; index++) {
      if (printer->key_hashes[index] == hash) return true;
    }
  }
  printer->innermost.key_filter |= bit;
  printer->key_hashes[printer->key_count++] = hash;
  return false;
}

static void put_member(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value) {
  tc_args_printer *printer = (tc_args_printer *)self;
  tc_buf *out = printer->out;
  uint8_t *at = tc_buf_reserve(out, (key ? tc_json_room(*key) : 0) + MEMBER_ROOM);
  if (!at) return;
  *at = ',';
  at += printer->needs_comma;
  printer->needs_comma = true;
  if (key) {
    printer->may_have_repeat |= note_key(printer, *key);
    at = TC_PRINT(tc_json_print_escaped(TC_PRINT(at, "\""), *key), "\":");
  }
  tc_buf_commit(out, at);
  // JSON text, and a number that came from it, keep their spelling.
  if (value->type != TC_ARG_STRING && value->text.size) {
    tc_buf_put(out, value->text);
    return;
  }
  switch (value->type) {
    case TC_ARG_STRING: tc_json_put_string(out, value->text); return;
    case TC_ARG_REAL: tc_json_put_double(out, value->real); return;
    case TC_ARG_INT: at = tc_print_int(at, value->integer); break;
    case TC_ARG_UINT: at = tc_print_uint(at, (uint64_t)value->integer); break;
    case TC_ARG_BOOL: at = value->integer ? TC_PRINT(at, "true") : TC_PRINT(at, "false"); break;
    case TC_ARG_POINTER: at = TC_PRINT(tc_print_hex(TC_PRINT(at, "\"0x"), (uint64_t)value->integer, 1), "\""); break;
    case TC_ARG_OBJECT:
      TC_VEC_PUSH(out->ctx, &printer->outer_objects, printer->innermost);
      printer->innermost = (open_object){printer->key_count};
      printer->needs_comma = false;
      *at++ = '{';
      break;
    case TC_ARG_ARRAY:
      printer->needs_comma = false;
      *at++ = '[';
      break;
    default: at = TC_PRINT(at, "null");
  }
  tc_buf_commit(out, at);
}

static void put_closer(tc_arg_visitor *self, tc_arg_type type) {
  tc_args_printer *printer = (tc_args_printer *)self;
  tc_buf_put_byte(printer->out, type == TC_ARG_OBJECT ? '}' : ']');
  printer->needs_comma = true;
  if (type != TC_ARG_OBJECT || !printer->outer_objects.count) return;
  printer->key_count = printer->innermost.first_key;
  printer->innermost = printer->outer_objects.items[--printer->outer_objects.count];
}

tc_args_printer *tc_args_printer_create(tc_trace *trace) {
  tc_args_printer *printer = TC_NEW(trace->ctx, tc_args_printer);
  if (printer) *printer = (tc_args_printer){{put_member, put_closer}, trace, tc_arg_tree_create(trace)};
  return printer;
}

typedef struct {
  tc_str args, end_args;
  bool only_changes;
  // Unless this key is empty, a member that the args get if they lack it.
  tc_str default_key;
  tc_arg_value default_value;
} request;

// Takes back the members that were written from `start` on. Their keys stay noted.
static void unwrite(tc_args_printer *printer, size_t start) {
  printer->out->size = start;
  printer->needs_comma = false;
}

static void merge(tc_args_printer *printer, const request *wanted) {
  tc_ctx *ctx = printer->trace->ctx;
  // The first walk has counted what these args lose.
  bool was_muted = ctx->is_muted;
  ctx->is_muted = true;
  tc_arg_tree_clear(printer->tree);
  if (wanted->default_key.size) tc_arg_tree_add_default(printer->tree, wanted->default_key, &wanted->default_value);
  tc_arg_tree_add(printer->tree, wanted->args, wanted->end_args, TC_ARGS_ALL_GROUPS);
  ctx->is_muted = was_muted;
}

TC_INLINE void print(tc_args_printer *printer, tc_buf *out, const request *wanted) {
  tc_buf_put_byte(out, '{');
  size_t start = out->size;
  printer->out = out;
  printer->needs_comma = printer->may_have_repeat = false;
  printer->key_count = 0;
  printer->innermost = (open_object){0};
  tc_args_walk(printer->trace, wanted->args, TC_ARGS_ALL_GROUPS, &printer->visitor);
  if (wanted->only_changes) unwrite(printer, start);
  if (wanted->end_args.size) tc_args_walk(printer->trace, wanted->end_args, TC_ARGS_ALL_GROUPS, &printer->visitor);
  if (wanted->default_key.size) put_member(&printer->visitor, &wanted->default_key, &wanted->default_value);
  if (printer->may_have_repeat) {
    unwrite(printer, start);
    merge(printer, wanted);
    tc_arg_tree_walk(printer->tree, wanted->only_changes, &printer->visitor);
  }
  tc_buf_put_byte(out, '}');
}

void tc_args_print(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args, tc_str track_name) {
  tc_str key = track_name.size ? TC_STR("track_name") : TC_STR("");
  print(printer, out, &(request){args, end_args, false, key, {TC_ARG_STRING, .text = track_name}});
}

void tc_args_print_changes(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args) {
  if (end_args.size) {
    print(printer, out, &(request){args, end_args, .only_changes = true});
  } else {
    TC_BUF_PUT(out, "{}");
  }
}

void tc_args_print_snapshot(tc_args_printer *printer, tc_buf *out, tc_str args) {
  tc_arg_value empty_object = {TC_ARG_JSON, .text = TC_STR("{}")};
  print(printer, out, &(request){args, .default_key = TC_STR("snapshot"), .default_value = empty_object});
}
