// The modules of INCLUDE PERFETTO MODULE. Each is a file in src/engine/modules, which the build embeds.
#pragma once

#include "engine/sql/database.h"

typedef struct {
  const char *name, *sql;
} tc_sql_module;

// In order of name. The last has none.
extern const tc_sql_module tc_sql_modules[];

// These return SQLite's status. Each module runs once; a * at the end of the pattern stands for any text.
int tc_modules_include(tc_database *database, tc_str pattern, char **error);
// Runs the module `prelude`, which has what needs no INCLUDE.
int tc_modules_add_built_ins(tc_database *database);

// The name of the module that would define a table, view, function or macro if it were included, or NULL.
const char *tc_module_defining(const tc_database *database, tc_str name);
