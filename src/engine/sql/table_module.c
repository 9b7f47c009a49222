#include "engine/sql/table_module.h"

#include <math.h>

#include "engine/sql/plan.h"
#include "engine/tables/row_order.h"

// Building an index costs about as much as this many scans.
enum { LOOKUPS_BEFORE_AN_INDEX = 3, MAX_PREFIX_BYTES = 32 };

// Up to here a double holds every integer.
static const double EXACT_LIMIT = 0x1p53;

// What a term asks of a row.
typedef struct {
  const tc_column *column;
  int64_t least;
  int64_t greatest;
  // The literal start of a GLOB pattern.
  uint8_t prefix[MAX_PREFIX_BYTES];
  size_t prefix_bytes;
} filter;

typedef struct {
  uint32_t start;
  uint32_t end;
} span;

typedef struct {
  sqlite3_vtab_cursor base;
  const tc_pool *strings;
  const tc_column *columns;
  tc_plan plan;
  filter filters[TC_MAX_PLAN_TERMS];
  int filter_count;
  // The places that are left: in the index, or without one in the table.
  const uint32_t *index;
  span left;
  uint32_t row;
  bool is_at_end;
} cursor;

// The names of the rowid are columns so that they show in `colUsed`, on which the shortcut for DISTINCT relies.
static const char *const ROWID_NAMES[] = {"rowid", "oid", "_rowid_"};
// Older names in `slice`, which queries still use.
static const struct {
  const char *declaration;
  int column;
} SLICE_ALIASES[] = {{"slice_id INTEGER", TC_COLUMN_id_OF_slice}, {"cat TEXT", TC_COLUMN_category_OF_slice}};

int tc_virtual_table_column(const tc_virtual_table *self, int declared) {
  int hidden = declared - (int)self->table->column_count;
  if (hidden < 0) return declared;
  int alias = hidden - (int)TC_COUNT_OF(ROWID_NAMES);
  return alias < 0 ? TC_NO_COLUMN : SLICE_ALIASES[alias].column;
}

static int connect_table(sqlite3 *db, void *client_data, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **error) {
  static const char *const TYPES[] = {[TC_COLUMN_ROW] = "INTEGER",
                                      [TC_COLUMN_INT32] = "INTEGER",
                                      [TC_COLUMN_INT64] = "INTEGER",
                                      [TC_COLUMN_REAL] = "REAL",
                                      [TC_COLUMN_TEXT] = "TEXT"};
  const tc_tables *tables = client_data;
  const tc_table *table = NULL;
  for (size_t id = 0; id < TC_TABLE_COUNT; id++) {
    if (strcmp(tables->all[id].name, argv[argc - 1]) == 0) table = &tables->all[id];
  }
  if (!table) {
    *error = sqlite3_mprintf("the trace has no table %s", argv[argc - 1]);
    return SQLITE_ERROR;
  }
  sqlite3_str *text = sqlite3_str_new(db);
  for (uint32_t index = 0; index < table->column_count; index++) {
    sqlite3_str_appendf(text, "%s%s %s", index ? ", " : "CREATE TABLE x(", table->column_names[index],
                        TYPES[table->columns[index].type]);
  }
  for (size_t index = 0; index < TC_COUNT_OF(ROWID_NAMES); index++) {
    sqlite3_str_appendf(text, ", %s INTEGER HIDDEN", ROWID_NAMES[index]);
  }
  for (size_t index = 0; table == &tables->all[TC_TABLE_slice] && index < TC_COUNT_OF(SLICE_ALIASES); index++) {
    sqlite3_str_appendf(text, ", %s HIDDEN", SLICE_ALIASES[index].declaration);
  }
  sqlite3_str_appendall(text, ")");
  char *declaration = sqlite3_str_finish(text);
  int status = declaration ? sqlite3_declare_vtab(db, declaration) : SQLITE_NOMEM;
  sqlite3_free(declaration);
  if (status != SQLITE_OK) return status;
  tc_ctx *ctx = tc_ctx_create(&tables->ctx->host);
  tc_virtual_table *self = ctx ? TC_NEW(ctx, tc_virtual_table) : NULL;
  if (ctx && !self) tc_ctx_destroy(ctx);
  if (!self) return SQLITE_NOMEM;
  *self = (tc_virtual_table){.trace_ctx = tables->ctx, .ctx = ctx, .strings = tables->strings, .table = table};
  *made = &self->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  tc_ctx_destroy(((tc_virtual_table *)base)->ctx);
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made) {
  const tc_virtual_table *table = (tc_virtual_table *)base;
  cursor *self = sqlite3_malloc(sizeof *self);
  if (!self) return SQLITE_NOMEM;
  *self = (cursor){.strings = table->strings, .columns = table->table->columns};
  *made = &self->base;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

// ---- Terms as filters. Each of these returns false for a term that is left to SQLite.

static bool keep_between(filter *made, int64_t least, int64_t greatest) {
  made->least = least;
  made->greatest = greatest;
  return true;
}

static bool keep_nothing(filter *made) { return keep_between(made, 1, 0); }

static bool filter_text(const tc_virtual_table *table, int operation, sqlite3_value *value, filter *made) {
  const uint8_t *data = sqlite3_value_type(value) == SQLITE_TEXT ? sqlite3_value_text(value) : NULL;
  if (!data) return false;
  if (operation == SQLITE_INDEX_CONSTRAINT_GLOB) {
    size_t literal_bytes = strcspn((const char *)data, "*?[");
    while (made->prefix_bytes < TC_MIN(literal_bytes, (size_t)MAX_PREFIX_BYTES) && data[made->prefix_bytes] < 0x80) {
      made->prefix[made->prefix_bytes] = data[made->prefix_bytes];
      made->prefix_bytes++;
    }
    return keep_between(made, 0, INT64_MAX);
  }
  tc_str text = {data, (size_t)sqlite3_value_bytes(value)};
  uint32_t id = tc_pool_find(table->trace_ctx, table->strings, text);
  return id || !text.size ? keep_between(made, id, id) : keep_nothing(made);
}

static bool filter_number(int operation, sqlite3_value *value, filter *made) {
  // The cells next to the value, which are the same if a cell can equal it.
  int64_t below = sqlite3_value_int64(value);
  int64_t above = below;
  bool is_real_column = made->column->type == TC_COLUMN_REAL;
  if (is_real_column || sqlite3_value_type(value) == SQLITE_FLOAT) {
    double real = sqlite3_value_double(value);
    if (fabs(real) >= EXACT_LIMIT) return false;
    below = is_real_column ? tc_real_cell(real) : (int64_t)floor(real);
    above = is_real_column ? below : (int64_t)ceil(real);
  }
  if (below == TC_NULL) return false;
  switch (operation) {
    case SQLITE_INDEX_CONSTRAINT_GT:
      return below == INT64_MAX ? keep_nothing(made) : keep_between(made, below + 1, INT64_MAX);
    case SQLITE_INDEX_CONSTRAINT_GE: return keep_between(made, above, INT64_MAX);
    case SQLITE_INDEX_CONSTRAINT_LT: return keep_between(made, TC_NULL + 1, above - 1);
    case SQLITE_INDEX_CONSTRAINT_LE: return keep_between(made, TC_NULL + 1, below);
    default: return keep_between(made, above, below);
  }
}

static bool make_filter(const tc_virtual_table *table, int operation, sqlite3_value *value, filter *made) {
  if (operation == SQLITE_INDEX_CONSTRAINT_ISNOTNULL) return keep_between(made, TC_NULL + 1, INT64_MAX);
  if (operation == SQLITE_INDEX_CONSTRAINT_ISNULL) return keep_between(made, TC_NULL, TC_NULL);
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) {
    return operation == SQLITE_INDEX_CONSTRAINT_IS ? keep_between(made, TC_NULL, TC_NULL) : keep_nothing(made);
  }
  if (made->column->type == TC_COLUMN_TEXT) return filter_text(table, operation, value, made);
  return (type == SQLITE_INTEGER || type == SQLITE_FLOAT) && filter_number(operation, value, made);
}

// ---- Searching

TC_INLINE uint32_t row_at(const uint32_t *index, uint32_t place) { return index ? index[place] : place; }

// The first place whose cell is above `cell`, or also equal to it. The places must be in the column's order.
static uint32_t search(const cursor *self, const tc_column *column, span places, int64_t cell, bool or_equal) {
  if (column->type == TC_COLUMN_ROW && !self->index) {
    if (cell < places.start) return places.start;
    return cell >= places.end ? places.end : (uint32_t)cell + !or_equal;
  }
  while (places.start < places.end) {
    uint32_t middle = places.start + (places.end - places.start) / 2;
    int order = tc_cells_compare(self->strings, column, tc_column_get(column, row_at(self->index, middle)), cell);
    if (order > 0 || (order == 0 && or_equal)) {
      places.end = middle;
    } else {
      places.start = middle + 1;
    }
  }
  return places.start;
}

// Moves the filters on `column`, in whose order the places are, into the span.
static void narrow(cursor *self, const tc_column *column) {
  for (int index = self->filter_count - 1; index >= 0; index--) {
    const filter *term = &self->filters[index];
    // Ranges of string ids mean nothing in the order of their text.
    if (term->column != column || (column->type == TC_COLUMN_TEXT && term->least != term->greatest)) continue;
    self->left.start = search(self, column, self->left, term->least, true);
    self->left.end = search(self, column, self->left, term->greatest, false);
    self->filters[index] = self->filters[--self->filter_count];
  }
}

static bool has_filter_for_one_value(const cursor *self, const tc_column *column) {
  for (const filter *term = self->filters; term < self->filters + self->filter_count; term++) {
    if (term->column == column && term->least == term->greatest) return true;
  }
  return false;
}

static int enter_index(cursor *self, tc_virtual_table *table) {
  const tc_column *column = &self->columns[self->plan.index_column];
  tc_column_facts *facts = &table->facts[self->plan.index_column];
  if (self->plan.is_lookup) {
    if (!has_filter_for_one_value(self, column)) return SQLITE_OK;
    if (!facts->index && ++facts->lookup_count < LOOKUPS_BEFORE_AN_INDEX) return SQLITE_OK;
  }
  if (!facts->index) facts->index = tc_row_order(table->ctx, self->strings, column, table->table->row_count);
  if (!facts->index) return SQLITE_NOMEM;
  self->index = facts->index;
  narrow(self, column);
  return SQLITE_OK;
}

// The first byte settles most rows, and spares a call of memcmp.
TC_INLINE bool has_prefix(const cursor *self, const filter *term, uint32_t id) {
  tc_str text = tc_pool_get(self->strings, id);
  return text.size && text.data[0] == term->prefix[0] &&
         tc_str_starts_with(text, (tc_str){term->prefix, term->prefix_bytes});
}

// With fewer strings than rows, it is cheaper to find the span of ids that have a prefix.
static void narrow_prefixes(cursor *self) {
  uint32_t string_count = self->strings->strings.count;
  for (filter *term = self->filters; term < self->filters + self->filter_count; term++) {
    if (!term->prefix_bytes || string_count > self->left.end - self->left.start) continue;
    uint32_t first = 1, last = string_count;
    while (first <= last && !has_prefix(self, term, first)) first++;
    while (first <= last && !has_prefix(self, term, last)) last--;
    keep_between(term, first, last);
    if (first > last) self->left.end = self->left.start;
  }
}

TC_INLINE bool passes(const cursor *self, uint32_t row) {
  for (const filter *term = self->filters; term < self->filters + self->filter_count; term++) {
    int64_t cell = tc_column_get(term->column, row);
    if (cell < term->least || cell > term->greatest) return false;
    if (term->prefix_bytes && !has_prefix(self, term, (uint32_t)cell)) return false;
  }
  return true;
}

static void skip_equal_rows(cursor *self) {
  const tc_column *column = &self->columns[self->plan.distinct_column];
  bool is_descending = self->plan.is_descending;
  uint32_t edge = search(self, column, self->left, tc_column_get(column, self->row), is_descending);
  *(is_descending ? &self->left.end : &self->left.start) = edge;
}

static int next_row(sqlite3_vtab_cursor *base) {
  cursor *self = (cursor *)base;
  while (self->left.start < self->left.end) {
    self->row = row_at(self->index, self->plan.is_descending ? --self->left.end : self->left.start++);
    if (!passes(self, self->row)) continue;
    if (self->plan.distinct_column != TC_NO_COLUMN) skip_equal_rows(self);
    return SQLITE_OK;
  }
  self->is_at_end = true;
  return SQLITE_OK;
}

static int start_search(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  (void)plan_number;
  cursor *self = (cursor *)base;
  tc_virtual_table *table = (tc_virtual_table *)base->pVtab;
  tc_plan_read(plan_text, &self->plan);
  self->index = NULL;
  self->left = (span){0, table->table->row_count};
  self->filter_count = 0;
  self->is_at_end = false;
  for (int term = 0; term < argc; term++) {
    filter *made = &self->filters[self->filter_count];
    made->column = &self->columns[self->plan.terms[term].column];
    made->prefix_bytes = 0;
    if (!make_filter(table, self->plan.terms[term].operation, argv[term], made)) continue;
    if (made->least > made->greatest) {
      self->is_at_end = true;
      return SQLITE_OK;
    }
    self->filter_count++;
  }
  int status = self->plan.index_column == TC_NO_COLUMN ? SQLITE_OK : enter_index(self, table);
  if (status != SQLITE_OK) return status;
  // The rows of one value keep the table's order in an index, so there too a range of times is found by halving.
  for (int term = 0; term < argc && (!self->index || self->plan.is_lookup); term++) {
    int column = self->plan.terms[term].column;
    if (table->facts[column].is_sorted) narrow(self, &self->columns[column]);
  }
  narrow_prefixes(self);
  return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base) { return ((cursor *)base)->is_at_end; }

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int declared) {
  const cursor *self = (cursor *)base;
  int column_index = tc_virtual_table_column((tc_virtual_table *)base->pVtab, declared);
  if (column_index < 0) {
    sqlite3_result_int64(result, self->row);
    return SQLITE_OK;
  }
  const tc_column *column = &self->columns[column_index];
  int64_t cell = tc_column_get(column, self->row);
  if (cell == TC_NULL) return SQLITE_OK;
  if (column->type == TC_COLUMN_TEXT) {
    tc_str text = tc_pool_get(self->strings, (uint32_t)cell);
    sqlite3_result_text(result, (const char *)text.data, (int)text.size, SQLITE_STATIC);
  } else if (column->type == TC_COLUMN_REAL) {
    sqlite3_result_double(result, tc_cell_real(cell));
  } else {
    sqlite3_result_int64(result, cell);
  }
  return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = ((cursor *)base)->row;
  return SQLITE_OK;
}

const sqlite3_module tc_table_module = {
    .xCreate = connect_table,
    .xConnect = connect_table,
    .xBestIndex = tc_plan_choose,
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
