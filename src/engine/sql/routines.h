// Functions that are written in SQL. One returns a value, or a table; each call runs its SELECT.
#pragma once

#include "engine/sql/definitions.h"

// `columns` has the names of a returned table's columns, with commas, or is NULL. It replaces a function of that name.
// Returns SQLite's status.
int tc_routine_define(tc_database *database, tc_str name, const tc_parameters *parameters, const char *columns,
                      const char *select, char **error);
// Only just before the database is closed.
void tc_routines_free(tc_database *database);
