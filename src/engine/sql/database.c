#include "engine/sql/database.h"

#include <stdio.h>

#include "engine/sql/args_module.h"
#include "engine/sql/functions.h"
#include "engine/sql/macros.h"
#include "engine/sql/modules.h"
#include "engine/sql/routines.h"
#include "engine/sql/span_join.h"
#include "engine/sql/table_module.h"

enum { MAX_NESTED_STATEMENTS = 64 };

// What these set would outlive the database, and so a reset.
static int refuse_lasting_pragmas(void *user, int action, const char *name, const char *value, const char *schema,
                                  const char *trigger) {
  static const char *const REFUSED[] = {"hard_heap_limit", "soft_heap_limit", "temp_store_directory"};
  (void)user, (void)value, (void)schema, (void)trigger;
  for (size_t index = 0; index < TC_COUNT_OF(REFUSED) && action == SQLITE_PRAGMA; index++) {
    if (sqlite3_stricmp(name, REFUSED[index]) == 0) return SQLITE_DENY;
  }
  return SQLITE_OK;
}

tc_database *tc_database_open(const tc_host *host) {
  tc_database *self = sqlite3_malloc(sizeof *self);
  if (!self) return NULL;
  *self = (tc_database){.host = host};
  int status = sqlite3_open(":memory:", &self->db);
  if (status == SQLITE_OK) status = tc_functions_add(self->db);
  if (status == SQLITE_OK) status = tc_span_joins_add(self);
  if (status != SQLITE_OK) {
    tc_database_close(self);
    return NULL;
  }
  sqlite3_db_config(self->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_set_authorizer(self->db, refuse_lasting_pragmas, NULL);
  return self;
}

void tc_database_close(tc_database *self) {
  if (!self) return;
  tc_routines_free(self);
  tc_macros_free(self);
  sqlite3_close(self->db);
  sqlite3_free(self);
}

int tc_database_add_tables(tc_database *self, tc_tables *tables) {
  int status = sqlite3_create_module(self->db, "trace_table", &tc_table_module, tables);
  for (size_t id = 0; id < TC_TABLE_COUNT && status == SQLITE_OK; id++) {
    char sql[128];
    snprintf(sql, sizeof sql, "CREATE VIRTUAL TABLE %s USING trace_table(%s)", tables->all[id].name,
             tables->all[id].name);
    status = sqlite3_exec(self->db, sql, NULL, NULL, NULL);
  }
  if (status == SQLITE_OK) status = tc_args_module_add(self->db, tables->args);
  return status == SQLITE_OK ? tc_modules_add_built_ins(self) : status;
}

int tc_database_step_nested(tc_database *self, sqlite3_stmt *statement, char **error) {
  if (self->nested_statements == MAX_NESTED_STATEMENTS) {
    return tc_sql_refuse(error, "functions and span joins nest more than %d deep", MAX_NESTED_STATEMENTS);
  }
  self->nested_statements++;
  int status = sqlite3_step(statement);
  self->nested_statements--;
  return tc_database_explain(self, status, error);
}

int tc_database_explain(const tc_database *self, int status, char **error) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  tc_sql_refuse(error, "%s", status == sqlite3_errcode(self->db) ? sqlite3_errmsg(self->db) : sqlite3_errstr(status));
  return status;
}

int tc_sql_refuse(char **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3_free(*error);
  *error = message;
  return message ? SQLITE_ERROR : SQLITE_NOMEM;
}
