// Folds the args of a slice's begin and end into one tree of typed values, in which no key repeats and no JSON text is
// left. Two objects merge key by key, an array may continue an earlier one, and anything else replaces what was there.
// Call order: clear, add..., walk. The args must last until the walk has ended.
#pragma once

#include "timeline/args/args.h"

typedef struct tc_arg_tree tc_arg_tree;

// NULL when out of memory.
tc_arg_tree *tc_arg_tree_create(tc_trace *trace);
void tc_arg_tree_clear(tc_arg_tree *tree);
// A member that gives way to any later one with its key.
void tc_arg_tree_add_default(tc_arg_tree *tree, tc_str key, const tc_arg_value *value);
// Adds the members of those groups. A member replaces one of an earlier group, and does not merge with it.
void tc_arg_tree_add(tc_arg_tree *tree, tc_str args, tc_str end_args, unsigned groups);
// Visits the top-level members in the order in which their keys first came: all, or those that `end_args` touched.
void tc_arg_tree_walk(const tc_arg_tree *tree, bool only_changes, tc_arg_visitor *visitor);
