// Prints the args of events as JSON objects. They stay in their wire form until now, since the types, translations
// and symbols that they need may come last in a trace.
#pragma once

#include "timeline/args/args.h"
#include "timeline/trace.h"

typedef enum {
  TC_ARGS_JSON,
  // For tables, and not JSON: annotations are under the key "debug"; an unsigned number has the prefix u, a real
  // one r (as in r1.5, rNaN, r-Infinity), and a pointer is p and its hex digits.
  TC_ARGS_TYPED,
} tc_args_style;

typedef struct tc_args_printer tc_args_printer;

// Only after the trace has been loaded.
tc_args_printer *tc_args_printer_create(tc_trace *trace, tc_args_style style);

// Appends one object: `args` with `end_args` merged in. Either may be empty. A `track_name` that is not empty is added
// under that key, unless the args have it.
void tc_args_print(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args, tc_str track_name);
// The same, but only the top-level keys that `end_args` touch.
void tc_args_print_changes(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args);

// The args of an object snapshot, which get an empty `snapshot` if they have none.
void tc_args_print_snapshot(tc_args_printer *printer, tc_buf *out, tc_str args);
