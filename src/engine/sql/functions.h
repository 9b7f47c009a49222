// The functions of PerfettoSQL that cannot be written in SQL: percentile, regexp and hash.
#pragma once

#include <sqlite3.h>

// Returns SQLite's status.
int tc_functions_add(sqlite3 *db);
