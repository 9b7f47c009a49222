#include "engine/sql/routines.h"

typedef struct tc_routine {
  struct tc_routine *older;
  tc_database *database;
  char *name, *select;
  // Of a function that returns a table: its columns, and after them a hidden one for each parameter.
  char *declaration;
  int column_count, parameter_count;
  // For each variable of the SELECT, the parameter that it stands for.
  int parameter_of[TC_MAX_SQL_PARAMETERS];
  // The SELECT, unless a call is using it. A call inside that one prepares another.
  sqlite3_stmt *spare;
} tc_routine;

static void end_call(tc_routine *routine, sqlite3_stmt *statement) {
  if (routine->spare) {
    sqlite3_finalize(statement);
  } else {
    sqlite3_reset(statement);
    routine->spare = statement;
  }
}

// Takes the first step too.
static int start_call(tc_routine *routine, sqlite3_value **arguments, sqlite3_stmt **statement, char **error) {
  *statement = routine->spare;
  routine->spare = NULL;
  int status = *statement ? SQLITE_OK : sqlite3_prepare_v2(routine->database->db, routine->select, -1, statement, NULL);
  for (int index = 0; status == SQLITE_OK && index < sqlite3_bind_parameter_count(*statement); index++) {
    status = sqlite3_bind_value(*statement, index + 1, arguments[routine->parameter_of[index]]);
  }
  if (status != SQLITE_OK) return tc_database_explain(routine->database, status, error);
  return tc_database_step_nested(routine->database, *statement, error);
}

static void call_for_value(sqlite3_context *result, int argc, sqlite3_value **argv) {
  (void)argc;
  tc_routine *routine = sqlite3_user_data(result);
  sqlite3_stmt *statement;
  char *error = NULL;
  int status = start_call(routine, argv, &statement, &error);
  if (status == SQLITE_ROW) {
    sqlite3_result_value(result, sqlite3_column_value(statement, 0));
    status = tc_database_step_nested(routine->database, statement, &error);
  }
  if (status == SQLITE_ROW) status = tc_sql_refuse(&error, "the function %s gave more than one value", routine->name);
  if (status != SQLITE_DONE) {
    if (error) sqlite3_result_error(result, error, -1);
    sqlite3_result_error_code(result, status);
  }
  sqlite3_free(error);
  end_call(routine, statement);
}

// ---- A function that returns a table is a virtual table

typedef struct {
  sqlite3_vtab base;
  tc_routine *routine;
} routine_table;

typedef struct {
  sqlite3_vtab_cursor base;
  tc_routine *routine;
  sqlite3_stmt *statement;
  int64_t row;
  bool has_row;
} cursor;

static int connect_table(sqlite3 *db, void *routine, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **error) {
  (void)argc, (void)argv, (void)error;
  int status = sqlite3_declare_vtab(db, ((tc_routine *)routine)->declaration);
  if (status != SQLITE_OK) return status;
  routine_table *self = sqlite3_malloc(sizeof *self);
  if (!self) return SQLITE_NOMEM;
  *self = (routine_table){.routine = routine};
  *made = &self->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

// The arguments arrive as terms on the hidden columns.
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  const tc_routine *routine = ((routine_table *)base)->routine;
  const int usual_rows = 10;
  uint64_t given = 0;
  for (int index = 0; index < info->nConstraint; index++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[index];
    int parameter = term->iColumn - routine->column_count;
    if (parameter < 0 || term->op != SQLITE_INDEX_CONSTRAINT_EQ || given >> parameter & 1) continue;
    if (!term->usable) return SQLITE_CONSTRAINT;
    given |= (uint64_t)1 << parameter;
    info->aConstraintUsage[index].argvIndex = parameter + 1;
    info->aConstraintUsage[index].omit = true;
  }
  info->estimatedRows = usual_rows;
  info->estimatedCost = usual_rows;
  if (__builtin_popcountll(given) == routine->parameter_count) return SQLITE_OK;
  return tc_sql_refuse(&base->zErrMsg, "the function %s takes %d arguments", routine->name, routine->parameter_count);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made) {
  cursor *self = sqlite3_malloc(sizeof *self);
  if (!self) return SQLITE_NOMEM;
  *self = (cursor){.routine = ((routine_table *)base)->routine};
  *made = &self->base;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  cursor *self = (cursor *)base;
  end_call(self->routine, self->statement);
  sqlite3_free(self);
  return SQLITE_OK;
}

static int note_step(cursor *self, int status) {
  self->row++;
  self->has_row = status == SQLITE_ROW;
  return status == SQLITE_ROW || status == SQLITE_DONE ? SQLITE_OK : status;
}

static int start_search(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  (void)plan_number, (void)plan_text, (void)argc;
  cursor *self = (cursor *)base;
  end_call(self->routine, self->statement);
  self->row = 0;
  return note_step(self, start_call(self->routine, argv, &self->statement, &base->pVtab->zErrMsg));
}

static int next_row(sqlite3_vtab_cursor *base) {
  cursor *self = (cursor *)base;
  return note_step(self, tc_database_step_nested(self->routine->database, self->statement, &base->pVtab->zErrMsg));
}

static int is_at_end(sqlite3_vtab_cursor *base) { return !((cursor *)base)->has_row; }

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
  const cursor *self = (cursor *)base;
  if (column < self->routine->column_count) sqlite3_result_value(result, sqlite3_column_value(self->statement, column));
  return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = ((cursor *)base)->row;
  return SQLITE_OK;
}

// Without xCreate, the module's name is the table.
static const sqlite3_module MODULE = {
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_search,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_rowid,
};

// ---- Defining

static int match_variables(tc_routine *routine, const tc_parameters *parameters, char **error) {
  for (int index = 0; index < sqlite3_bind_parameter_count(routine->spare); index++) {
    const char *variable = sqlite3_bind_parameter_name(routine->spare, index + 1);
    int parameter =
        variable && index < TC_MAX_SQL_PARAMETERS ? tc_parameters_find(parameters, tc_str_of(variable)) : -1;
    if (parameter < 0)
      return tc_sql_refuse(error, "%s is not a parameter of %s", variable ? variable : "?", routine->name);
    routine->parameter_of[index] = parameter;
  }
  return SQLITE_OK;
}

static int add_as_table(tc_routine *routine, const char *columns) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "CREATE TABLE x(%s", columns);
  for (int index = 0; index < routine->parameter_count; index++) sqlite3_str_appendf(text, ", \"$%d\" HIDDEN", index);
  sqlite3_str_appendall(text, ")");
  routine->declaration = sqlite3_str_finish(text);
  return routine->declaration ? sqlite3_create_module(routine->database->db, routine->name, &MODULE, routine)
                              : SQLITE_NOMEM;
}

// SQLite does not prepare statements again when a module that they use is replaced, so this drops them.
static void forget_calls_if_replacing(const tc_routine *newest) {
  bool replaces = false;
  for (const tc_routine *each = newest->older; each; each = each->older) {
    replaces |= sqlite3_stricmp(each->name, newest->name) == 0;
  }
  for (tc_routine *each = newest->database->routines; each && replaces; each = each->older) {
    sqlite3_finalize(each->spare);
    each->spare = NULL;
  }
}

int tc_routine_define(tc_database *database, tc_str name, const tc_parameters *parameters, const char *columns,
                      const char *select, char **error) {
  tc_routine *routine = sqlite3_malloc(sizeof *routine);
  if (!routine) return SQLITE_NOMEM;
  *routine = (tc_routine){.older = database->routines,
                          .database = database,
                          .name = sqlite3_mprintf("%.*s", TC_STR_ARG(name)),
                          .select = sqlite3_mprintf("%s", select),
                          .parameter_count = parameters->count};
  database->routines = routine;
  if (!routine->name || !routine->select) return SQLITE_NOMEM;
  int status =
      tc_database_explain(database, sqlite3_prepare_v2(database->db, select, -1, &routine->spare, NULL), error);
  if (status == SQLITE_OK) status = match_variables(routine, parameters, error);
  if (status != SQLITE_OK) return status;
  routine->column_count = sqlite3_column_count(routine->spare);
  if (!columns && routine->column_count != 1)
    return tc_sql_refuse(error, "the function %s must select one column", routine->name);
  // As deterministic, a call with constant arguments is made once for each statement.
  status = columns ? add_as_table(routine, columns)
                   : sqlite3_create_function(database->db, routine->name, parameters->count,
                                             SQLITE_UTF8 | SQLITE_DETERMINISTIC, routine, call_for_value, NULL, NULL);
  if (status == SQLITE_OK) forget_calls_if_replacing(routine);
  return tc_database_explain(database, status, error);
}

void tc_routines_free(tc_database *database) {
  while (database->routines) {
    tc_routine *routine = database->routines;
    database->routines = routine->older;
    sqlite3_finalize(routine->spare);
    sqlite3_free(routine->name);
    sqlite3_free(routine->select);
    sqlite3_free(routine->declaration);
    sqlite3_free(routine);
  }
}
