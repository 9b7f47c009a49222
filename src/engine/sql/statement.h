// Takes one statement of PerfettoSQL: SQLite's own, those with the word PERFETTO, and `.tables`, with macros expanded.
#pragma once

#include "engine/sql/database.h"

typedef struct {
  // The caller frees it. It may be NULL when out of memory.
  char *message;
  // In the caller's text.
  const char *place;
} tc_sql_error;

// Prepares the statement that starts `*sql`, and advances past it. One that SQLite does not know has run when this
// returns, and `statement` is NULL. Returns SQLite's status, and on failure fills `error`.
int tc_statement_prepare(tc_database *database, const char **sql, sqlite3_stmt **statement, tc_sql_error *error);
