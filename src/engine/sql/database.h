// A SQLite database in memory, with a trace's tables.
#pragma once

#include <sqlite3.h>

#include "engine/tables/tables.h"

// Close it with sqlite3_close. NULL when out of memory.
sqlite3 *tc_database_open(void);
// The tables must outlast the database. Returns SQLite's status.
int tc_database_add_tables(sqlite3 *db, tc_tables *tables);
