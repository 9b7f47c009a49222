// The table `args` and the function extract_arg.
#pragma once

#include <sqlite3.h>

#include "engine/tables/arg_sets.h"

// Returns SQLite's status.
int tc_args_module_add(sqlite3 *db, tc_arg_sets *sets);
