#include "engine/sql/statement.h"

#include "engine/sql/definitions.h"
#include "engine/sql/macros.h"
#include "engine/sql/script.h"

static const char LIST_TABLES[] =
    "SELECT name, (SELECT group_concat(name, ', ') FROM pragma_table_info(listed.name)) AS columns "
    "FROM sqlite_schema AS listed WHERE type IN ('table', 'view') ORDER BY name";

// A statement that makes or drops a table or view of this name means the user's own, so a built-in view gives way.
static int make_room_for_name(tc_database *database, const char *sql, char **error) {
  if (!tc_sql_take(&sql, "CREATE") && !tc_sql_take(&sql, "DROP")) return SQLITE_OK;
  tc_sql_take(&sql, "OR REPLACE");
  tc_sql_take(&sql, "PERFETTO");
  tc_sql_take(&sql, "VIRTUAL");
  if (!tc_sql_take(&sql, "TABLE") && !tc_sql_take(&sql, "VIEW")) return SQLITE_OK;
  tc_sql_take(&sql, "IF EXISTS");
  tc_sql_take(&sql, "IF NOT EXISTS");
  return tc_drop_if_built_in(database, tc_sql_name(tc_sql_take_token(&sql)), error);
}

static int prepare(tc_database *database, const char **sql, sqlite3_stmt **statement, tc_sql_error *error) {
  const char *start = *sql;
  int status = make_room_for_name(database, start, &error->message);
  if (status != SQLITE_OK) return status;
  if (tc_is_definition(start)) return tc_run_definition(database, sql, error);
  if (tc_sql_take(sql, ".tables")) {
    return tc_database_explain(database, sqlite3_prepare_v2(database->db, LIST_TABLES, -1, statement, NULL),
                               &error->message);
  }
  status = sqlite3_prepare_v2(database->db, start, -1, statement, sql);
  if (status != SQLITE_OK) error->place = start + TC_MAX(sqlite3_error_offset(database->db), 0);
  return tc_database_explain(database, status, &error->message);
}

int tc_statement_prepare(tc_database *database, const char **sql, sqlite3_stmt **statement, tc_sql_error *error) {
  const char *start = *sql, *end = tc_sql_find(start, ";");
  database->statement_serial++;
  *statement = NULL;
  error->place = start;
  if (!tc_needs_expanding(start, end)) return prepare(database, sql, statement, error);
  char *expanded = NULL;
  int status = tc_macros_expand(database, start, end, &expanded, &error->message);
  if (status == SQLITE_OK) {
    const char *rest = tc_sql_skip_space(expanded);
    status = prepare(database, &rest, statement, error);
    if (status == SQLITE_OK && *tc_sql_skip_to_statement(rest)) {
      status = tc_sql_refuse(&error->message, "a macro cannot hold more than one statement");
    }
  }
  sqlite3_free(expanded);
  // A place in the expanded text would mean nothing to the caller.
  error->place = start;
  *sql = end;
  return status;
}
