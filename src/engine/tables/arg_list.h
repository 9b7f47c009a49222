// One set of args, as the rows of the table `args`: a visitor that adds a row for each leaf, under its path.
#pragma once

#include "timeline/args/args.h"

// Each row repeats its path, so a small set could otherwise fill the memory.
enum { TC_MAX_ARG_LIST_BYTES = 256 << 20 };

// An empty object or array, which has no leaves to stand for it, is a row of type TC_ARG_JSON.
typedef struct {
  tc_str key, flat_key;
  tc_arg_value value;
} tc_arg;

// An object or array that is open.
typedef struct {
  size_t key_size, flat_key_size;
  uint64_t child_count;
} tc_arg_level;

typedef struct {
  tc_arg_visitor visitor;
  TC_VEC(tc_arg) args;
  tc_ctx *ctx;
  tc_arena texts;
  bool is_too_big;
  // The path of the latest value, with the indexes of arrays and without.
  tc_buf key, flat_key;
  tc_arg_level innermost;
  TC_VEC(tc_arg_level) outer_levels;
} tc_arg_list;

tc_arg_list tc_arg_list_make(tc_ctx *ctx);
void tc_arg_list_free(tc_arg_list *list);
void tc_arg_list_clear(tc_arg_list *list);
// Sets the first part of the paths that are visited next.
void tc_arg_list_set_prefix(tc_arg_list *list, tc_str prefix);
