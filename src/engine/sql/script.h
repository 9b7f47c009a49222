// Reads SQL text as SQLite would, as far as tokens and parentheses go. All text here ends with a NUL.
#pragma once

#include "base/str.h"

// SQLite recurses over nested subqueries, and sets no limit on them.
enum { TC_MAX_SQL_NESTING = 250 };

// Skips white space and comments; the second skips empty statements too.
const char *tc_sql_skip_space(const char *sql);
const char *tc_sql_skip_to_statement(const char *sql);

// Takes a word, something in quotes, or one other character. Empty at the end.
tc_str tc_sql_take_token(const char **sql);
// Takes these tokens, in either case, if all of them come next.
bool tc_sql_take(const char **sql, const char *tokens);
// The first of the characters `stops` that is outside quotes, comments and parentheses, or else the end.
const char *tc_sql_find(const char *sql, const char *stops);

// The name that a token spells, without its quotes. Empty if it is punctuation.
tc_str tc_sql_name(tc_str token);
bool tc_sql_same_name(tc_str a, tc_str b);

bool tc_sql_nests_too_deeply(const char *sql);
