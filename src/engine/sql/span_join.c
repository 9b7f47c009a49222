#include "engine/sql/span_join.h"

#include "engine/sql/script.h"
#include "engine/sql/spans.h"
#include "timeline/trace.h"

// The columns of the join, and of the SELECT of each side, start with these. Only a join with partitions has the third.
enum { TS, DUR, PARTITION, FIRST_CELL };

typedef struct {
  char *select;
  bool is_partitioned, is_kept;
  // The place among the join's columns of its first other one, and their number.
  int first_column, cell_count;
} source;

typedef struct {
  sqlite3_vtab base;
  tc_database *database;
  source sources[TC_SIDES];
  // Holds the result. NULL while there is none.
  tc_ctx *ctx;
  tc_spans spans;
  // The other cells of all rows, each as a byte with its type and then its value. A row's number is its offset here.
  tc_buf cells;
  uint64_t statement_serial;
  uint32_t open_cursors;
  bool is_loading;
} join;

typedef struct {
  sqlite3_vtab_cursor base;
  uint32_t place, end;
} cursor;

// ---- Declaring

static void forget_result(join *self) {
  if (self->ctx) tc_ctx_destroy(self->ctx);
  self->ctx = NULL;
}

static int disconnect_table(sqlite3_vtab *base) {
  join *self = (join *)base;
  forget_result(self);
  for (int side = 0; side < TC_SIDES; side++) sqlite3_free(self->sources[side].select);
  sqlite3_free(self);
  return SQLITE_OK;
}

// "table" or "table PARTITIONED column". Both are tokens.
typedef struct {
  tc_str table, partition;
} argument;

static bool parse_argument(const char *text, argument *parsed) {
  *parsed = (argument){tc_sql_take_token(&text), TC_STR("")};
  if (tc_sql_take(&text, "PARTITIONED")) {
    parsed->partition = tc_sql_take_token(&text);
    if (!parsed->partition.size) return false;
  }
  return parsed->table.size && !*tc_sql_skip_space(text);
}

static int try_prepare(join *self, const char *sql, sqlite3_stmt **statement, char **error) {
  int status = sql ? sqlite3_prepare_v2(self->database->db, sql, -1, statement, NULL) : SQLITE_NOMEM;
  return tc_database_explain(self->database, status, error);
}

// Makes the side's SELECT, and adds its other columns to the declaration.
static int describe_side(join *self, source *side, argument given, sqlite3_str *declaration, char **error) {
  tc_str partition = tc_sql_name(given.partition);
  sqlite3_stmt *all = NULL;
  int status =
      try_prepare(self, side->select = sqlite3_mprintf("SELECT * FROM %.*s", TC_STR_ARG(given.table)), &all, error);
  sqlite3_str *select = sqlite3_str_new(NULL);
  sqlite3_str_appendf(select, "SELECT ts, dur, %s%.*s", partition.size ? "side." : "0", TC_STR_ARG(given.partition));
  int needed_columns = partition.size ? 3 : 2;
  for (int column = 0; status == SQLITE_OK && column < sqlite3_column_count(all); column++) {
    const char *name = sqlite3_column_name(all, column);
    if (!name) {
      status = SQLITE_NOMEM;
    } else if (!sqlite3_stricmp(name, "ts") || !sqlite3_stricmp(name, "dur") ||
               tc_sql_same_name(tc_str_of(name), partition)) {
      needed_columns--;
    } else {
      const char *type = sqlite3_column_decltype(all, column);
      sqlite3_str_appendf(declaration, ", \"%w\" %s", name, type ? type : "");
      sqlite3_str_appendf(select, ", side.\"%w\"", name);
      side->cell_count++;
    }
  }
  sqlite3_finalize(all);
  sqlite3_str_appendf(select, " FROM %.*s AS side", TC_STR_ARG(given.table));
  sqlite3_free(side->select);
  side->select = sqlite3_str_finish(select);
  side->is_partitioned = partition.size;
  if (status != SQLITE_OK || !needed_columns) return status;
  return tc_sql_refuse(error, "%.*s needs the columns ts%s dur%s%.*s for a span join", TC_STR_ARG(given.table),
                       partition.size ? "," : " and", partition.size ? " and " : "", TC_STR_ARG(partition));
}

static int declare(join *self, const argument given[TC_SIDES], char **error) {
  tc_str left = tc_sql_name(given[TC_LEFT].partition), right = tc_sql_name(given[TC_RIGHT].partition);
  if (left.size && right.size && !tc_sql_same_name(left, right)) {
    return tc_sql_refuse(error, "both tables of a span join must be partitioned by the same column");
  }
  tc_str partition = given[left.size ? TC_LEFT : TC_RIGHT].partition;
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, "CREATE TABLE x(ts INTEGER, dur INTEGER");
  if (partition.size) sqlite3_str_appendf(text, ", %.*s INTEGER", TC_STR_ARG(partition));
  int status = SQLITE_OK, column_count = partition.size ? FIRST_CELL : PARTITION;
  for (int side = 0; side < TC_SIDES && status == SQLITE_OK; side++) {
    status = describe_side(self, &self->sources[side], given[side], text, error);
    self->sources[side].first_column = column_count;
    column_count += self->sources[side].cell_count;
  }
  sqlite3_str_appendall(text, ")");
  char *declaration = sqlite3_str_finish(text);
  if (status == SQLITE_OK) {
    status = declaration ? sqlite3_declare_vtab(self->database->db, declaration) : SQLITE_NOMEM;
    tc_database_explain(self->database, status, error);
  }
  sqlite3_free(declaration);
  return status;
}

static int connect_table(sqlite3 *db, void *database, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **error) {
  (void)db;
  // The names of the module, the schema and the table come before the arguments.
  const char *kind = argv[0], *const *arguments = argv + 3;
  argument given[TC_SIDES];
  if (argc != 3 + TC_SIDES || !parse_argument(arguments[0], &given[0]) || !parse_argument(arguments[1], &given[1])) {
    return tc_sql_refuse(error, "%s takes two tables, each of which may be followed by PARTITIONED and a column", kind);
  }
  join *self = sqlite3_malloc(sizeof *self);
  if (!self) return SQLITE_NOMEM;
  *self = (join){.database = database};
  self->sources[TC_LEFT].is_kept = sqlite3_stricmp(kind, "span_join") != 0;
  self->sources[TC_RIGHT].is_kept = sqlite3_stricmp(kind, "span_outer_join") == 0;
  int status = declare(self, given, error);
  if (status == SQLITE_OK) {
    *made = &self->base;
  } else {
    disconnect_table(&self->base);
  }
  return status;
}

// If this were the same function as xConnect, SQLite would take the module's name for a table too.
static int create_table(sqlite3 *db, void *database, int argc, const char *const *argv, sqlite3_vtab **made,
                        char **error) {
  return connect_table(db, database, argc, argv, made, error);
}

// ---- Joining

static void put_cell(tc_buf *cells, sqlite3_stmt *row, int column) {
  int type = sqlite3_column_type(row, column);
  tc_buf_put_byte(cells, (uint8_t)type);
  if (type == SQLITE_INTEGER) {
    tc_put_varint(cells, (uint64_t)sqlite3_column_int64(row, column));
  } else if (type == SQLITE_FLOAT) {
    tc_put_varint(cells, (uint64_t)tc_real_cell(sqlite3_column_double(row, column)));
  } else {
    tc_str bytes = {sqlite3_column_blob(row, column), 0};
    bytes.size = (size_t)sqlite3_column_bytes(row, column);
    tc_put_varint(cells, bytes.size);
    tc_buf_put(cells, bytes);
  }
}

static int add_row(join *self, int side, sqlite3_stmt *row, tc_spans *spans) {
  int partition_type = sqlite3_column_type(row, PARTITION);
  if (partition_type == SQLITE_NULL) return SQLITE_OK;
  if (partition_type != SQLITE_INTEGER) {
    return tc_sql_refuse(&self->base.zErrMsg,
                         "the partitions of a span join must be integers; hash() makes one of a text");
  }
  tc_span span = {sqlite3_column_int64(row, PARTITION),
                  sqlite3_column_int64(row, TS),
                  sqlite3_column_int64(row, DUR),
                  {TC_NO_SPAN, TC_NO_SPAN}};
  span.rows[side] = (uint32_t)self->cells.size;
  // A row without cells still needs a number of its own.
  tc_buf_put_byte(&self->cells, 0);
  for (int cell = 0; cell < self->sources[side].cell_count; cell++) put_cell(&self->cells, row, FIRST_CELL + cell);
  TC_VEC_PUSH(self->ctx, spans, span);
  return tc_failed(self->ctx) || self->cells.size >= TC_NO_SPAN ? SQLITE_NOMEM : SQLITE_OK;
}

static int read_side(join *self, int side, tc_join_side *read) {
  char **error = &self->base.zErrMsg;
  *read = (tc_join_side){.is_partitioned = self->sources[side].is_partitioned, .is_kept = self->sources[side].is_kept};
  sqlite3_stmt *select = NULL;
  int status = try_prepare(self, self->sources[side].select, &select, error);
  while (status == SQLITE_OK) {
    status = tc_database_step_nested(self->database, select, error);
    if (status == SQLITE_ROW) status = add_row(self, side, select, &read->spans);
  }
  sqlite3_finalize(select);
  return status == SQLITE_DONE ? SQLITE_OK : status;
}

static int load(join *self) {
  forget_result(self);
  self->ctx = tc_ctx_create(self->database->host);
  if (!self->ctx) return SQLITE_NOMEM;
  self->spans = (tc_spans){0};
  self->cells = tc_buf_make(self->ctx);
  self->statement_serial = self->database->statement_serial;
  tc_join_side sides[TC_SIDES];
  int status = SQLITE_OK;
  self->is_loading = true;
  for (int side = 0; side < TC_SIDES && status == SQLITE_OK; side++) status = read_side(self, side, &sides[side]);
  self->is_loading = false;
  if (status == SQLITE_OK) {
    tc_spans_join(self->ctx, sides, &self->spans);
    for (int side = 0; side < TC_SIDES; side++) TC_VEC_FREE(self->ctx, &sides[side].spans);
    if (tc_failed(self->ctx)) status = SQLITE_NOMEM;
  }
  if (status != SQLITE_OK) forget_result(self);
  return status;
}

// ---- Reading

static bool has_partitions(const join *self) { return self->sources[TC_LEFT].first_column == FIRST_CELL; }

// One partition is found by halving. Any other term is left to SQLite, so the join is best read in the outer loop.
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  const int guessed_rows = 1000000, guessed_partitions = 100;
  info->estimatedRows = guessed_rows;
  for (int index = 0; index < info->nConstraint && has_partitions((join *)base); index++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[index];
    if (!term->usable || term->iColumn != PARTITION || term->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    info->aConstraintUsage[index].argvIndex = 1;
    info->estimatedRows /= guessed_partitions;
    break;
  }
  info->estimatedCost = (double)info->estimatedRows;
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made) {
  join *self = (join *)base;
  if (self->is_loading) return tc_sql_refuse(&base->zErrMsg, "a span join cannot read itself");
  bool is_current = self->ctx && (self->open_cursors || self->statement_serial == self->database->statement_serial);
  int status = is_current ? SQLITE_OK : load(self);
  if (status != SQLITE_OK) return status;
  *made = sqlite3_malloc(sizeof(cursor));
  if (!*made) return SQLITE_NOMEM;
  self->open_cursors++;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  ((join *)base->pVtab)->open_cursors--;
  sqlite3_free(base);
  return SQLITE_OK;
}

static int start_search(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  (void)plan_number, (void)plan_text;
  cursor *self = (cursor *)base;
  const tc_spans *spans = &((join *)base->pVtab)->spans;
  self->place = 0;
  self->end = spans->count;
  if (argc) {
    // SQLite checks the term again, so a value of another type may find any partition that it might equal.
    sqlite3_value_numeric_type(argv[0]);
    int64_t partition = sqlite3_value_int64(argv[0]);
    self->place = tc_spans_search(spans, partition, INT64_MIN);
    if (partition < INT64_MAX) self->end = tc_spans_search(spans, partition + 1, INT64_MIN);
  }
  return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base) {
  ((cursor *)base)->place++;
  return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base) { return ((cursor *)base)->place >= ((cursor *)base)->end; }

static void give_stored_cell(sqlite3_context *result, tc_str row, int wanted) {
  tc_cursor cells = tc_cursor_over(row);
  int type = SQLITE_NULL;
  uint64_t number = 0;
  const uint8_t *bytes = NULL;
  for (int cell = 0; cell <= wanted; cell++) {
    type = *cells.at++;
    number = tc_record_varint(&cells);
    bytes = cells.at;
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) cells.at += number;
  }
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (type == SQLITE_TEXT) sqlite3_result_text(result, (const char *)bytes, (int)number, SQLITE_TRANSIENT);
  if (type == SQLITE_BLOB) sqlite3_result_blob(result, bytes, (int)number, SQLITE_TRANSIENT);
  // NOLINTEND(performance-no-int-to-ptr)
  if (type == SQLITE_INTEGER) sqlite3_result_int64(result, (int64_t)number);
  if (type == SQLITE_FLOAT) sqlite3_result_double(result, tc_cell_real((int64_t)number));
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
  const join *self = (join *)base->pVtab;
  const tc_span *span = &self->spans.items[((cursor *)base)->place];
  if (column < self->sources[TC_LEFT].first_column) {
    const int64_t own[] = {[TS] = span->ts, [DUR] = span->dur, [PARTITION] = span->partition};
    sqlite3_result_int64(result, own[column]);
    return SQLITE_OK;
  }
  int side = column < self->sources[TC_RIGHT].first_column ? TC_LEFT : TC_RIGHT;
  if (span->rows[side] == TC_NO_SPAN) return SQLITE_OK;
  tc_str row = tc_str_skip(tc_buf_view(&self->cells), span->rows[side] + 1);
  give_stored_cell(result, row, column - self->sources[side].first_column);
  return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = ((cursor *)base)->place;
  return SQLITE_OK;
}

static const sqlite3_module MODULE = {
    .xCreate = create_table,
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_search,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_rowid,
};

int tc_span_joins_add(tc_database *database) {
  static const char *const KINDS[] = {"span_join", "span_left_join", "span_outer_join"};
  int status = SQLITE_OK;
  for (size_t index = 0; index < TC_COUNT_OF(KINDS) && status == SQLITE_OK; index++) {
    status = sqlite3_create_module(database->db, KINDS[index], &MODULE, database);
  }
  return status;
}
