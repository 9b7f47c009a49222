// The virtual tables SPAN_JOIN, SPAN_LEFT_JOIN and SPAN_OUTER_JOIN. A statement that reads one makes it read both of
// its tables and join them, once; the rows then stay in memory until another statement reads it, or it is dropped.
#pragma once

#include "engine/sql/database.h"

// Returns SQLite's status.
int tc_span_joins_add(tc_database *database);
