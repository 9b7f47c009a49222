#include "engine/sql/modules.h"

#include "engine/sql/script.h"
#include "engine/sql/statement.h"

static const char PRELUDE[] = "prelude";

// After a failure, such as a name that is taken, the next attempt goes on from the statement that failed.
static int run_module(tc_database *database, const tc_sql_module *module, char **error) {
  size_t *progress = &database->module_progress[module - tc_sql_modules];
  for (const char *rest = module->sql + *progress; *(rest = tc_sql_skip_to_statement(rest));) {
    sqlite3_stmt *statement;
    tc_sql_error failure = {0};
    int status = tc_statement_prepare(database, &rest, &statement, &failure);
    // No statement of a module gives rows.
    if (statement) status = tc_database_explain(database, sqlite3_step(statement), &failure.message);
    sqlite3_finalize(statement);
    if (status != SQLITE_OK && status != SQLITE_DONE) {
      if (failure.message) tc_sql_refuse(error, "in the module %s: %s", module->name, failure.message);
      sqlite3_free(failure.message);
      return status;
    }
    *progress = (size_t)(rest - module->sql);
  }
  return SQLITE_OK;
}

static int refuse_unknown(tc_str pattern, char **error) {
  sqlite3_str *names = sqlite3_str_new(NULL);
  for (const tc_sql_module *module = tc_sql_modules; module->name; module++) {
    if (strcmp(module->name, PRELUDE) == 0) continue;
    sqlite3_str_appendf(names, "%s%s", sqlite3_str_length(names) ? ", " : "", module->name);
  }
  return tc_sql_refuse(error, "no such module: %.*s. This engine has %z", TC_STR_ARG(pattern),
                       sqlite3_str_finish(names));
}

int tc_modules_include(tc_database *database, tc_str pattern, char **error) {
  bool has_wildcard = tc_str_ends_with(pattern, TC_STR("*")), is_known = false;
  for (const tc_sql_module *module = tc_sql_modules; module->name; module++) {
    tc_str name = tc_str_of(module->name);
    bool matches =
        has_wildcard ? tc_str_starts_with(name, tc_str_first(pattern, pattern.size - 1)) : tc_str_equals(name, pattern);
    int status = matches ? run_module(database, module, error) : SQLITE_OK;
    if (status != SQLITE_OK) return status;
    is_known |= matches;
  }
  return is_known ? SQLITE_OK : refuse_unknown(pattern, error);
}

int tc_modules_add_built_ins(tc_database *database) {
  char *error = NULL;
  database->is_adding_built_ins = true;
  int status = tc_modules_include(database, tc_str_of(PRELUDE), &error);
  database->is_adding_built_ins = false;
  sqlite3_free(error);
  return status;
}

const char *tc_module_defining(const tc_database *database, tc_str name) {
  for (const tc_sql_module *module = tc_sql_modules; module->name; module++) {
    if (strcmp(module->name, PRELUDE) == 0) continue;
    const char *sql = module->sql + database->module_progress[module - tc_sql_modules];
    for (; *(sql = tc_sql_skip_to_statement(sql)); sql = tc_sql_find(sql, ";")) {
      if (!tc_sql_take(&sql, "CREATE PERFETTO")) continue;
      tc_sql_take_token(&sql);  // Its kind
      if (tc_sql_same_name(tc_sql_take_token(&sql), name)) return module->name;
    }
  }
  return NULL;
}
