#include "engine/sql/definitions.h"

#include "engine/sql/macros.h"
#include "engine/sql/modules.h"
#include "engine/sql/routines.h"
#include "engine/sql/script.h"

// SQLite keeps the text of a view, comments included.
#define BUILT_IN_MARK "/* built in */"

// Each step does nothing once an earlier one has failed.
typedef struct {
  tc_database *database;
  // A copy of the one statement, and how far it has been read.
  char *text;
  const char *at;
  bool replaces;
  int status;
  char **error;
} parser;

int tc_parameters_find(const tc_parameters *parameters, tc_str token) {
  for (int index = 0; index < parameters->count && tc_str_starts_with(token, TC_STR("$")); index++) {
    if (tc_sql_same_name(parameters->names[index], tc_str_skip(token, 1))) return index;
  }
  return -1;
}

static bool take(parser *self, const char *tokens) {
  return self->status == SQLITE_OK && tc_sql_take(&self->at, tokens);
}

static void refuse_next(parser *self, const char *expected) {
  if (self->status == SQLITE_OK) self->status = tc_sql_refuse(self->error, "syntax error: expected %s", expected);
}

static void expect(parser *self, const char *tokens) {
  if (!take(self, tokens)) refuse_next(self, tokens);
}

static void expect_end(parser *self) {
  if (*tc_sql_skip_space(self->at)) refuse_next(self, "the end of the statement");
}

// The token, with its quotes if it has any.
static tc_str expect_name(parser *self) {
  const char *rest = self->at;
  tc_str token = tc_sql_take_token(&rest);
  if (!tc_sql_name(token).size) refuse_next(self, "a name");
  if (self->status == SQLITE_OK) self->at = rest;
  return token;
}

// An item of a list of names with types. SQLite's values have types of their own, so these are only for the reader.
static tc_str expect_typed_name(parser *self) {
  tc_str name = expect_name(self);
  if (self->status == SQLITE_OK) self->at = tc_sql_find(self->at, ",)");
  return name;
}

static void expect_parameters(parser *self, tc_parameters *parameters) {
  expect(self, "(");
  if (take(self, ")")) return;
  do {
    if (parameters->count == TC_MAX_SQL_PARAMETERS) {
      self->status = tc_sql_refuse(self->error, "more than the limit of %d parameters", TC_MAX_SQL_PARAMETERS);
      return;
    }
    parameters->names[parameters->count++] = expect_typed_name(self);
  } while (take(self, ","));
  expect(self, ")");
}

// Appends the names, with commas, of a list whose opening parenthesis has been taken.
static void expect_columns(parser *self, sqlite3_str *names) {
  do {
    tc_str name = expect_typed_name(self);
    sqlite3_str_appendf(names, "%s%.*s", sqlite3_str_length(names) ? ", " : "", TC_STR_ARG(name));
  } while (take(self, ","));
  expect(self, ")");
  if (self->status == SQLITE_OK) self->status = sqlite3_str_errcode(names);
}

static void execute(parser *self, const char *format, ...) {
  if (self->status != SQLITE_OK) return;
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  int status = sql ? sqlite3_exec(self->database->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
  self->status = tc_database_explain(self->database, status, self->error);
  sqlite3_free(sql);
}

static bool has_column(sqlite3_stmt *select, tc_str name) {
  for (int column = 0; column < sqlite3_column_count(select); column++) {
    const char *own = sqlite3_column_name(select, column);
    if (own && tc_sql_same_name(tc_str_of(own), name)) return true;
  }
  return false;
}

static void check_columns(parser *self, sqlite3_stmt *select, const char *names) {
  int count = 0;
  for (; *names && self->status == SQLITE_OK; count++) {
    tc_str name = tc_sql_name(tc_sql_take_token(&names));
    tc_sql_take(&names, ",");
    if (has_column(select, name)) continue;
    self->status = tc_sql_refuse(self->error, "the column %.*s is declared, but not selected", TC_STR_ARG(name));
  }
  if (self->status != SQLITE_OK || count == sqlite3_column_count(select)) return;
  self->status =
      tc_sql_refuse(self->error, "%d columns are selected, but %d declared", sqlite3_column_count(select), count);
}

// Checks the rest of the statement. Returns it as a SELECT that has the columns in their declared order, if there are
// `names`. The caller frees it.
static char *expect_select(parser *self, const char *names) {
  expect(self, "AS");
  if (self->status != SQLITE_OK) return NULL;
  sqlite3_stmt *select = NULL;
  const char *rest = NULL;
  self->status = tc_database_explain(self->database,
                                     sqlite3_prepare_v2(self->database->db, self->at, -1, &select, &rest), self->error);
  if (self->status != SQLITE_OK) self->at += TC_MAX(sqlite3_error_offset(self->database->db), 0);
  if (!sqlite3_column_count(select) || !sqlite3_stmt_readonly(select) || *rest) refuse_next(self, "a SELECT");
  if (names) check_columns(self, select, names);
  sqlite3_finalize(select);
  if (self->status != SQLITE_OK) return NULL;
  char *text = names ? sqlite3_mprintf("SELECT %s FROM (%s\n)", names, self->at) : sqlite3_mprintf("%s", self->at);
  if (!text) self->status = SQLITE_NOMEM;
  return text;
}

// `kind` is TABLE or VIEW.
static void create_from_select(parser *self, const char *kind) {
  tc_str name = expect_name(self);
  sqlite3_str *columns = sqlite3_str_new(NULL);
  if (take(self, "(")) expect_columns(self, columns);
  char *select = expect_select(self, sqlite3_str_value(columns));
  if (select) {
    self->at = (const char *)name.data;
    // The old one stays if the new one fails.
    execute(self, "SAVEPOINT definition");
    if (self->replaces) execute(self, "DROP %s IF EXISTS %.*s", kind, TC_STR_ARG(name));
    const char *mark = self->database->is_adding_built_ins ? BUILT_IN_MARK : "";
    execute(self, "CREATE %s %.*s AS %s %s", kind, TC_STR_ARG(name), mark, select);
    execute(self, "RELEASE definition");
    if (self->status != SQLITE_OK)
      sqlite3_exec(self->database->db, "ROLLBACK TO definition; RELEASE definition", NULL, NULL, NULL);
  }
  sqlite3_free(select);
  sqlite3_free(sqlite3_str_finish(columns));
}

static void create_function(parser *self) {
  tc_parameters parameters = {0};
  tc_str name = tc_sql_name(expect_name(self));
  expect_parameters(self, &parameters);
  expect(self, "RETURNS");
  sqlite3_str *columns = sqlite3_str_new(NULL);
  if (take(self, "TABLE(")) {
    expect_columns(self, columns);
  } else {
    expect_name(self);
    // A type such as JOINID(slice.id)
    if (take(self, "(")) {
      self->at = tc_sql_find(self->at, ")");
      expect(self, ")");
    }
  }
  char *select = expect_select(self, sqlite3_str_value(columns));
  if (select) {
    self->status =
        tc_routine_define(self->database, name, &parameters, sqlite3_str_value(columns), select, self->error);
  }
  sqlite3_free(select);
  sqlite3_free(sqlite3_str_finish(columns));
}

static void create_macro(parser *self) {
  tc_parameters parameters = {0};
  tc_str name = expect_name(self);
  expect_parameters(self, &parameters);
  expect(self, "RETURNS");
  expect_name(self);
  expect(self, "AS");
  if (self->status == SQLITE_OK)
    self->status = tc_macro_define(self->database, self->text, name, &parameters, self->at);
}

// Whether a query, with a name in the place of its ?1, gives a row.
static int finds_row(tc_database *database, const char *sql, tc_str name, bool *is_found, char **error) {
  sqlite3_stmt *query = NULL;
  int status = sqlite3_prepare_v2(database->db, sql, -1, &query, NULL);
  if (status == SQLITE_OK) status = sqlite3_bind_text(query, 1, (const char *)name.data, (int)name.size, SQLITE_STATIC);
  if (status == SQLITE_OK) status = sqlite3_step(query);
  *is_found = status == SQLITE_ROW;
  tc_database_explain(database, status, error);
  sqlite3_finalize(query);
  return status == SQLITE_ROW || status == SQLITE_DONE ? SQLITE_OK : status;
}

// The trace's tables index a column when a query needs that, so they take no index and have none to drop.
static bool is_table_of_trace(parser *self, tc_str name) {
  const char *sql = "SELECT 1 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE AND sql GLOB '* USING trace_*'";
  bool is_found = false;
  if (self->status == SQLITE_OK)
    self->status = finds_row(self->database, sql, tc_sql_name(name), &is_found, self->error);
  return is_found;
}

static void create_index(parser *self) {
  tc_str name = expect_name(self);
  expect(self, "ON");
  tc_str table = expect_name(self);
  if (is_table_of_trace(self, table)) return;
  if (self->replaces) execute(self, "DROP INDEX IF EXISTS %.*s", TC_STR_ARG(name));
  execute(self, "CREATE INDEX %.*s ON %.*s %s", TC_STR_ARG(name), TC_STR_ARG(table), self->at);
}

static void drop_index(parser *self) {
  tc_str name = expect_name(self);
  expect(self, "ON");
  tc_str table = expect_name(self);
  expect_end(self);
  if (!is_table_of_trace(self, table)) execute(self, "DROP INDEX %.*s", TC_STR_ARG(name));
}

static void create(parser *self) {
  self->replaces = take(self, "OR REPLACE");
  expect(self, "PERFETTO");
  if (take(self, "TABLE")) {
    create_from_select(self, "TABLE");
  } else if (take(self, "VIEW")) {
    create_from_select(self, "VIEW");
  } else if (take(self, "FUNCTION")) {
    create_function(self);
  } else if (take(self, "MACRO")) {
    create_macro(self);
  } else if (take(self, "INDEX")) {
    create_index(self);
  } else {
    refuse_next(self, "TABLE, VIEW, FUNCTION, MACRO or INDEX");
  }
}

static void include(parser *self) {
  expect(self, "PERFETTO MODULE");
  const char *start = tc_sql_skip_space(self->at);
  do {
    if (!take(self, "*")) expect_name(self);
  } while (take(self, "."));
  expect_end(self);
  if (self->status != SQLITE_OK) return;
  tc_str pattern = {(const uint8_t *)start, (size_t)(self->at - start)};
  self->at = start;
  self->status = tc_modules_include(self->database, pattern, self->error);
}

bool tc_is_definition(const char *sql) {
  return tc_sql_take(&sql, "INCLUDE") || tc_sql_take(&sql, "CREATE PERFETTO") ||
         tc_sql_take(&sql, "CREATE OR REPLACE PERFETTO") || tc_sql_take(&sql, "DROP PERFETTO");
}

int tc_run_definition(tc_database *database, const char **sql, tc_sql_error *error) {
  const char *start = *sql;
  *sql = tc_sql_find(start, ";");
  char *text = sqlite3_mprintf("%.*s", (int)(*sql - start), start);
  if (!text) return SQLITE_NOMEM;
  parser self = {database, text, text, .error = &error->message};
  if (take(&self, "INCLUDE")) {
    include(&self);
  } else if (take(&self, "CREATE")) {
    create(&self);
  } else {
    expect(&self, "DROP PERFETTO INDEX");
    drop_index(&self);
  }
  error->place = start + (tc_sql_skip_space(self.at) - text);
  sqlite3_free(text);
  return self.status;
}

int tc_drop_if_built_in(tc_database *database, tc_str name, char **error) {
  const char *sql = "SELECT 1 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE AND instr(sql, '" BUILT_IN_MARK "')";
  bool is_built_in = false;
  parser self = {database, .error = error};
  if (!database->is_adding_built_ins) self.status = finds_row(database, sql, name, &is_built_in, error);
  if (is_built_in) execute(&self, "DROP VIEW %.*s", TC_STR_ARG(name));
  return self.status;
}
