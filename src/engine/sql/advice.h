// Completes the message of a failed statement: where in the SQL it failed and, for an unknown name, what to try.
#pragma once

#include "engine/sql/statement.h"

// The error's place lies in `script`, or is NULL. The caller frees the result, which is NULL when out of memory.
char *tc_sql_advise(const tc_database *database, const char *script, const tc_sql_error *error);
