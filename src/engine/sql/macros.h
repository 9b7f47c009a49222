// Macros of PerfettoSQL: name!(a, b) is replaced by the macro's text, with the arguments in the places of $x and $y.
#pragma once

#include "engine/sql/definitions.h"

// The name, the parameters and the body lie in `statement`, of which this keeps a copy. Returns SQLite's status.
int tc_macro_define(tc_database *database, const char *statement, tc_str name, const tc_parameters *parameters,
                    const char *body);
void tc_macros_free(tc_database *database);

// Whether the statement between these two calls a macro. One that defines a macro is expanded only when that is called.
bool tc_needs_expanding(const char *start, const char *end);
// Sets `expanded`, which the caller frees even after a failure.
int tc_macros_expand(const tc_database *database, const char *start, const char *end, char **expanded, char **error);
