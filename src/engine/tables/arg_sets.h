// The args of slices and kernel events. A set stays in the compact form that the trace gave it, and becomes keys and
// values only while a query looks at it, so loading pays little for args that nobody asks for.
#pragma once

#include "engine/tables/arg_list.h"
#include "engine/tables/column.h"
#include "timeline/trace.h"

typedef struct tc_arg_sets tc_arg_sets;

tc_arg_sets *tc_arg_sets_create(tc_trace *trace);
tc_ctx *tc_arg_sets_ctx(const tc_arg_sets *sets);
uint32_t tc_arg_sets_count(const tc_arg_sets *sets);

// These return the cell of an arg_set_id, which is NULL for no args.
int64_t tc_arg_sets_add_event(tc_arg_sets *sets, tc_str args);
int64_t tc_arg_sets_add_end(tc_arg_sets *sets, int64_t begin_set, tc_str end_args);
int64_t tc_arg_sets_add_kernel_event(tc_arg_sets *sets, const tc_kernel_event *event);

// Replaces the contents of `list`. If memory runs out, the trace's context has failed.
void tc_arg_sets_expand(tc_arg_sets *sets, uint32_t id, tc_arg_list *list);
