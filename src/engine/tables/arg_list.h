// One set of args, as the rows of the table `args`.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

typedef enum {
  TC_ARG_INT,
  TC_ARG_UINT,
  TC_ARG_BOOL,
  TC_ARG_POINTER,
  TC_ARG_REAL,
  TC_ARG_STRING,
  // An empty object or array, which has no leaves to stand for it.
  TC_ARG_JSON,
  TC_ARG_NULL,
} tc_arg_type;

// Each row repeats its path, so a small set could otherwise fill the memory.
enum { TC_MAX_ARG_LIST_BYTES = 256 << 20 };

// A part of the list's `text`.
typedef struct {
  uint32_t start, size;
} tc_arg_text;

typedef struct {
  tc_arg_type type;
  tc_arg_text key, flat_key, string;
  int64_t integer;
  double real;
} tc_arg;

typedef struct {
  TC_VEC(tc_arg) args;
  tc_buf text;
  bool is_too_big;
} tc_arg_list;

static inline tc_arg_list tc_arg_list_make(tc_ctx *ctx) { return (tc_arg_list){.text = tc_buf_make(ctx)}; }
void tc_arg_list_free(tc_arg_list *list);

static inline tc_str tc_arg_list_text(const tc_arg_list *list, tc_arg_text text) {
  return text.size ? (tc_str){list->text.data + text.start, text.size} : TC_STR("");
}

// Adds `value`, with copies of the three texts.
void tc_arg_list_add(tc_arg_list *list, tc_str key, tc_str flat_key, tc_arg value, tc_str string);

// Adds the leaves of an object as output/json/args.h prints it in the style TC_ARGS_TYPED. A NUL must follow
// the text.
void tc_arg_list_add_tree(tc_arg_list *list, tc_str prefix, tc_str object);
