#include "engine/sql/database.h"

#include <stdio.h>

#include "engine/sql/args_module.h"
#include "engine/sql/table_module.h"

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

sqlite3 *tc_database_open(void) {
  sqlite3 *db = NULL;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK) {
    sqlite3_close(db);
    return NULL;
  }
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_set_authorizer(db, refuse_lasting_pragmas, NULL);
  return db;
}

int tc_database_add_tables(sqlite3 *db, tc_tables *tables) {
  int status = sqlite3_create_module(db, "trace_table", &tc_table_module, tables);
  for (size_t id = 0; id < TC_TABLE_COUNT && status == SQLITE_OK; id++) {
    char sql[128];
    snprintf(sql, sizeof sql, "CREATE VIRTUAL TABLE %s USING trace_table(%s)", tables->all[id].name,
             tables->all[id].name);
    status = sqlite3_exec(db, sql, NULL, NULL, NULL);
  }
  return status == SQLITE_OK ? tc_args_module_add(db, tables->args) : status;
}
