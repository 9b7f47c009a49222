// The statements that PerfettoSQL adds: INCLUDE PERFETTO MODULE, CREATE PERFETTO and DROP PERFETTO INDEX.
#pragma once

#include "engine/sql/statement.h"

enum { TC_MAX_SQL_PARAMETERS = 32 };

// The names of a function's or macro's parameters. They point into the text that defines it.
typedef struct {
  int count;
  tc_str names[TC_MAX_SQL_PARAMETERS];
} tc_parameters;

// The place of the parameter that a token such as $x stands for, or -1.
int tc_parameters_find(const tc_parameters *parameters, tc_str token);

bool tc_is_definition(const char *sql);
// Runs the statement that starts `*sql`, and advances past it. Returns SQLite's status.
int tc_run_definition(tc_database *database, const char **sql, tc_sql_error *error);

// Drops the view of this name if it is there without anyone having asked for it.
int tc_drop_if_built_in(tc_database *database, tc_str name, char **error);
