// A SQLite database in memory, with a trace's tables and what PerfettoSQL adds to SQLite. Statements reach it through
// engine/sql/statement.h. Text that this folder allocates comes from SQLite, so running out fails only one query.
#pragma once

#include <sqlite3.h>

#include "engine/tables/tables.h"

enum { TC_MAX_SQL_MODULES = 32 };

typedef struct {
  sqlite3 *db;
  const tc_host *host;
  // What CREATE PERFETTO has defined, newest first.
  struct tc_routine *routines;
  struct tc_macro *macros;
  // For each module, how many bytes of it have run.
  size_t module_progress[TC_MAX_SQL_MODULES];
  bool is_adding_built_ins;
  // Changes with each statement, since that may change what a table holds.
  uint64_t statement_serial;
  // How many statements are running inside one another.
  unsigned nested_statements;
} tc_database;

// The host must outlast it. NULL when out of memory.
tc_database *tc_database_open(const tc_host *host);
// `database` may be NULL.
void tc_database_close(tc_database *database);
// The tables must outlast the database. Returns SQLite's status.
int tc_database_add_tables(tc_database *database, tc_tables *tables);

// sqlite3_step for a statement that runs inside another one. It bounds the recursion. On failure it sets `error`, which
// the caller frees.
int tc_database_step_nested(tc_database *database, sqlite3_stmt *statement, char **error);
// Returns `status`. If that is a failure, it sets `error` to a copy of SQLite's message.
int tc_database_explain(const tc_database *database, int status, char **error);
// Replaces the message in `error`, and returns SQLITE_ERROR. The format is that of sqlite3_mprintf.
int tc_sql_refuse(char **error, const char *format, ...);
