#include "engine/sql/script.h"

#include <sqlite3.h>

// What is never closed runs to the end.
static const char *skip_past(const char *sql, const char *closing) {
  size_t size = strlen(closing);
  while (*sql && strncmp(sql, closing, size) != 0) sql++;
  return *sql ? sql + size : sql;
}

const char *tc_sql_skip_space(const char *sql) {
  for (;;) {
    if (*sql && strchr(" \t\n\f\r", *sql)) {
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

const char *tc_sql_skip_to_statement(const char *sql) {
  sql = tc_sql_skip_space(sql);
  while (*sql == ';') sql = tc_sql_skip_space(sql + 1);
  return sql;
}

static bool is_in_word(uint8_t byte) {
  bool is_letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte >= 0x80;
  return is_letter || (byte >= '0' && byte <= '9') || byte == '_' || byte == '$';
}

static bool is_quote(uint8_t byte) { return byte == '\'' || byte == '"' || byte == '`'; }

tc_str tc_sql_take_token(const char **sql) {
  const char *start = tc_sql_skip_space(*sql), *end = start;
  if (is_in_word((uint8_t)*start)) {
    while (is_in_word((uint8_t)*end)) end++;
  } else if (is_quote((uint8_t)*start)) {
    // A doubled quote stands for itself.
    while (*end == *start) end = skip_past(end + 1, (char[]){*start, 0});
  } else if (*start == '[') {
    end = skip_past(start, "]");
  } else if (*start) {
    end++;
  }
  *sql = end;
  return (tc_str){(const uint8_t *)start, (size_t)(end - start)};
}

bool tc_sql_take(const char **sql, const char *tokens) {
  const char *rest = *sql;
  while (*tokens) {
    if (!tc_sql_same_name(tc_sql_take_token(&tokens), tc_sql_take_token(&rest))) return false;
  }
  *sql = rest;
  return true;
}

const char *tc_sql_find(const char *sql, const char *stops) {
  size_t depth = 0;
  for (;; tc_sql_take_token(&sql)) {
    sql = tc_sql_skip_space(sql);
    if (!*sql || (!depth && strchr(stops, *sql))) return sql;
    if (*sql == '(') depth++;
    if (*sql == ')' && depth) depth--;
  }
}

tc_str tc_sql_name(tc_str token) {
  if (token.size && is_in_word(token.data[0])) return token;
  return token.size > 2 ? (tc_str){token.data + 1, token.size - 2} : TC_STR("");
}

bool tc_sql_same_name(tc_str a, tc_str b) {
  return a.size == b.size && sqlite3_strnicmp((const char *)a.data, (const char *)b.data, (int)a.size) == 0;
}

bool tc_sql_nests_too_deeply(const char *sql) {
  int depth = 0;
  while (*sql && depth <= TC_MAX_SQL_NESTING) {
    tc_str token = tc_sql_take_token(&sql);
    if (tc_str_equals(token, TC_STR("("))) depth++;
    if (tc_str_equals(token, TC_STR(")")) && depth) depth--;
  }
  return depth > TC_MAX_SQL_NESTING;
}
