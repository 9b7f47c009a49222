// Prints the args of events as JSON objects.
#pragma once

#include "timeline/args/args.h"

typedef struct tc_args_printer tc_args_printer;

// Only after the trace has been loaded.
tc_args_printer *tc_args_printer_create(tc_trace *trace);

// Appends one object: `args` with `end_args` merged in. Either may be empty. A `track_name` that is not empty is added
// under that key, unless the args have it.
void tc_args_print(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args, tc_str track_name);
// The same, but only the top-level keys that `end_args` touch.
void tc_args_print_changes(tc_args_printer *printer, tc_buf *out, tc_str args, tc_str end_args);

// The args of an object snapshot, which get an empty `snapshot` if they have none.
void tc_args_print_snapshot(tc_args_printer *printer, tc_buf *out, tc_str args);
