#include "engine/sql/macros.h"

#include "engine/sql/script.h"

// Macros may call each other, so a short statement could otherwise grow without end.
enum { MAX_MACRO_DEPTH = 64, MAX_EXPANSION_BYTES = 16 << 20 };

typedef struct tc_macro {
  struct tc_macro *older;
  tc_str name;
  tc_parameters parameters;
  const char *body;
  char text[];
} tc_macro;

static tc_str in_copy(const tc_macro *macro, const char *statement, tc_str part) {
  return (tc_str){(const uint8_t *)macro->text + ((const char *)part.data - statement), part.size};
}

int tc_macro_define(tc_database *database, const char *statement, tc_str name, const tc_parameters *parameters,
                    const char *body) {
  size_t size = strlen(statement) + 1;
  tc_macro *macro = sqlite3_malloc64(sizeof *macro + size);
  if (!macro) return SQLITE_NOMEM;
  memcpy(macro->text, statement, size);
  macro->name = in_copy(macro, statement, name);
  macro->parameters.count = parameters->count;
  for (int index = 0; index < parameters->count; index++) {
    macro->parameters.names[index] = in_copy(macro, statement, parameters->names[index]);
  }
  macro->body = macro->text + (tc_sql_skip_space(body) - statement);
  macro->older = database->macros;
  database->macros = macro;
  return SQLITE_OK;
}

void tc_macros_free(tc_database *database) {
  while (database->macros) {
    tc_macro *macro = database->macros;
    database->macros = macro->older;
    sqlite3_free(macro);
  }
}

// Advances past the next "name!(" before `end`, and returns the name. Empty if there is none.
static tc_str take_through_call(const char **sql, const char *end) {
  while (*sql < end) {
    tc_str token = tc_sql_take_token(sql);
    if (*sql < end && **sql == '!' && tc_sql_name(token).size && tc_sql_take(sql, "!(")) return token;
  }
  return TC_STR("");
}

bool tc_needs_expanding(const char *start, const char *end) {
  if (tc_sql_take(&start, "CREATE PERFETTO MACRO") || tc_sql_take(&start, "CREATE OR REPLACE PERFETTO MACRO"))
    return false;
  return take_through_call(&start, end).size;
}

typedef struct {
  const tc_database *database;
  sqlite3_str *out;
  size_t bytes_left;
  char **error;
} expander;

static void append_between(sqlite3_str *out, const char *start, const char *end) {
  sqlite3_str_append(out, start, (int)(end - start));
}

// Takes the arguments and the closing parenthesis of a call.
static int take_arguments(expander *self, const tc_macro *macro, const char **sql, tc_str *arguments) {
  int count = 0;
  if (!tc_sql_take(sql, ")")) {
    do {
      const char *start = *sql;
      *sql = tc_sql_find(start, ",)");
      if (count < macro->parameters.count) arguments[count] = (tc_str){(const uint8_t *)start, (size_t)(*sql - start)};
      count++;
    } while (tc_sql_take(sql, ","));
    if (!tc_sql_take(sql, ")"))
      return tc_sql_refuse(self->error, "the call of %.*s! is never closed", TC_STR_ARG(macro->name));
  }
  if (count == macro->parameters.count) return SQLITE_OK;
  return tc_sql_refuse(self->error, "the macro %.*s takes %d arguments, not %d", TC_STR_ARG(macro->name),
                       macro->parameters.count, count);
}

// Appends the macro's tokens, without a comment after the last, which would hide what follows the call.
static int substitute(expander *self, const tc_macro *macro, const tc_str *arguments, sqlite3_str *out) {
  for (const char *rest = macro->body; *tc_sql_skip_space(rest);) {
    const char *start = rest;
    tc_str token = tc_sql_take_token(&rest);
    int parameter = tc_parameters_find(&macro->parameters, token);
    tc_str text = parameter < 0 ? token : arguments[parameter];
    size_t size = (size_t)(rest - start) + text.size;
    if (size > self->bytes_left)
      return tc_sql_refuse(self->error, "macros expand to more than %d MiB", MAX_EXPANSION_BYTES >> 20);
    self->bytes_left -= size;
    append_between(out, start, (const char *)token.data);
    sqlite3_str_append(out, (const char *)text.data, (int)text.size);
  }
  return sqlite3_str_errcode(out);
}

static int expand(expander *self, const char *sql, const char *end, int depth);

static int expand_call(expander *self, tc_str name, const char **sql, int depth) {
  const tc_macro *macro = self->database->macros;
  while (macro && !tc_sql_same_name(macro->name, name)) macro = macro->older;
  if (!macro) return tc_sql_refuse(self->error, "no such macro: %.*s", TC_STR_ARG(name));
  if (depth == MAX_MACRO_DEPTH) return tc_sql_refuse(self->error, "macros nest more than %d deep", MAX_MACRO_DEPTH);
  tc_str arguments[TC_MAX_SQL_PARAMETERS] = {0};
  sqlite3_str *text = sqlite3_str_new(NULL);
  int status = take_arguments(self, macro, sql, arguments);
  if (status == SQLITE_OK) status = substitute(self, macro, arguments, text);
  const char *body = sqlite3_str_value(text);
  if (status == SQLITE_OK && body) status = expand(self, body, body + sqlite3_str_length(text), depth + 1);
  sqlite3_free(sqlite3_str_finish(text));
  return status;
}

static int expand(expander *self, const char *sql, const char *end, int depth) {
  for (;;) {
    const char *start = sql;
    tc_str name = take_through_call(&sql, end);
    append_between(self->out, start, name.size ? (const char *)name.data : end);
    if (!name.size) return sqlite3_str_errcode(self->out);
    int status = expand_call(self, name, &sql, depth);
    if (status != SQLITE_OK) return status;
  }
}

int tc_macros_expand(const tc_database *database, const char *start, const char *end, char **expanded, char **error) {
  expander self = {database, sqlite3_str_new(NULL), MAX_EXPANSION_BYTES, error};
  // SQLite gives NULL for an empty text.
  sqlite3_str_appendall(self.out, " ");
  int status = expand(&self, start, end, 0);
  *expanded = sqlite3_str_finish(self.out);
  if (status != SQLITE_OK || !tc_sql_nests_too_deeply(*expanded)) return status;
  return tc_sql_refuse(error, "macros nest parentheses too deeply");
}
