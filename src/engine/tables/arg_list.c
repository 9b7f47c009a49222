#include "engine/tables/arg_list.h"

static void add_row(tc_arg_list *list, tc_arg_value value) {
  list->is_too_big |= list->texts.total_bytes + list->key.size + value.text.size > TC_MAX_ARG_LIST_BYTES;
  if (list->is_too_big) return;
  tc_str key = tc_arena_copy(list->ctx, &list->texts, tc_buf_view(&list->key));
  bool is_in_array = list->flat_key.size != key.size;
  tc_str flat_key = is_in_array ? tc_arena_copy(list->ctx, &list->texts, tc_buf_view(&list->flat_key)) : key;
  if (!value.is_lasting) value.text = tc_arena_copy(list->ctx, &list->texts, value.text);
  TC_VEC_PUSH(list->ctx, &list->args, (tc_arg){key, flat_key, value});
}

static void extend_path(tc_buf *path, tc_str name) {
  if (path->size) tc_buf_put_byte(path, '.');
  tc_buf_put(path, name);
}

static void visit(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value) {
  tc_arg_list *list = (tc_arg_list *)self;
  list->key.size = list->innermost.key_size;
  list->flat_key.size = list->innermost.flat_key_size;
  if (key) {
    extend_path(&list->key, *key);
    extend_path(&list->flat_key, *key);
  } else {
    tc_buf_put_byte(&list->key, '[');
    tc_buf_put_uint(&list->key, list->innermost.child_count);
    tc_buf_put_byte(&list->key, ']');
  }
  list->innermost.child_count++;
  if (value->type == TC_ARG_OBJECT || value->type == TC_ARG_ARRAY) {
    TC_VEC_PUSH(list->ctx, &list->outer_levels, list->innermost);
    list->innermost = (tc_arg_level){list->key.size, list->flat_key.size};
  } else {
    add_row(list, *value);
  }
}

static void close_level(tc_arg_visitor *self, tc_arg_type type) {
  tc_arg_list *list = (tc_arg_list *)self;
  tc_str empty = type == TC_ARG_ARRAY ? TC_STR("[]") : TC_STR("{}");
  if (!list->innermost.child_count) add_row(list, (tc_arg_value){TC_ARG_JSON, .text = empty});
  if (list->outer_levels.count) list->innermost = list->outer_levels.items[--list->outer_levels.count];
}

tc_arg_list tc_arg_list_make(tc_ctx *ctx) {
  tc_buf empty = tc_buf_make(ctx);
  return (tc_arg_list){{visit, close_level}, .ctx = ctx, .key = empty, .flat_key = empty};
}

void tc_arg_list_free(tc_arg_list *list) {
  TC_VEC_FREE(list->ctx, &list->args);
  TC_VEC_FREE(list->ctx, &list->outer_levels);
  tc_arena_free(list->ctx, &list->texts);
  tc_buf_free(&list->key);
  tc_buf_free(&list->flat_key);
}

void tc_arg_list_clear(tc_arg_list *list) {
  list->args.count = 0;
  // A block that a huge string left behind would count against the next set.
  if (list->texts.total_bytes > TC_MAX_ARG_LIST_BYTES / 256) tc_arena_free(list->ctx, &list->texts);
  tc_arena_reset(list->ctx, &list->texts);
  list->is_too_big = false;
  tc_arg_list_set_prefix(list, TC_STR(""));
}

void tc_arg_list_set_prefix(tc_arg_list *list, tc_str prefix) {
  list->key.size = list->flat_key.size = 0;
  tc_buf_put(&list->key, prefix);
  tc_buf_put(&list->flat_key, prefix);
  list->innermost = (tc_arg_level){list->key.size, list->flat_key.size};
}
