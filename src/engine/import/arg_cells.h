// Turns a few of an event's args into cells, for the tables that have columns for them.
#pragma once

#include "engine/import/writer.h"

// `keys` ends with NULL. The cell of a key that is absent, or is neither an integer nor a string, is NULL.
void tc_cells_of_args(tc_table_writer *writer, tc_str args, const char *const *keys, int64_t *cells);
