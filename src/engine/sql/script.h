// What must be known of SQL text before SQLite sees it.
#pragma once

#include <stdbool.h>

// SQLite recurses over nested subqueries, and sets no limit on them.
enum { TC_MAX_SQL_NESTING = 250 };

// Skips white space, comments and empty statements, as SQLite would.
const char *tc_sql_skip_to_statement(const char *sql);
bool tc_sql_nests_too_deeply(const char *sql);
