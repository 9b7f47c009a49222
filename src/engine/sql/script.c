#include "engine/sql/script.h"

#include <string.h>

// What is never closed runs to the end.
static const char *skip_past(const char *sql, const char *closing) {
  size_t size = strlen(closing);
  while (*sql && strncmp(sql, closing, size) != 0) sql++;
  return *sql ? sql + size : sql;
}

const char *tc_sql_skip_to_statement(const char *sql) {
  for (;;) {
    if (*sql && strchr(" \t\n\f\r;", *sql)) {
      sql++;
    } else if (strncmp(sql, "\xef\xbb\xbf", 3) == 0) {
      sql += 3;
    } else if (strncmp(sql, "--", 2) == 0) {
      sql = skip_past(sql + 2, "\n");
    } else if (strncmp(sql, "/*", 2) == 0) {
      sql = skip_past(sql + 2, "*/");
    } else {
      return sql;
    }
  }
}

bool tc_sql_nests_too_deeply(const char *sql) {
  int depth = 0;
  while (depth <= TC_MAX_SQL_NESTING && *(sql = tc_sql_skip_to_statement(sql))) {
    char first = *sql++;
    if (first == '(') depth++;
    if (first == ')' && depth) depth--;
    if (first == '[') sql = skip_past(sql, "]");
    if (first == '\'' || first == '"' || first == '`') sql = skip_past(sql, (char[]){first, 0});
  }
  return depth > TC_MAX_SQL_NESTING;
}
