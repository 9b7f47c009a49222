#include "engine/sql/args_module.h"

#include <math.h>

#include "base/numbers.h"

enum { ARG_SET_ID, KEY, FLAT_KEY, VALUE_TYPE, INT_VALUE, STRING_VALUE, REAL_VALUE, DISPLAY_VALUE };
static const char DECLARATION[] =
    "CREATE TABLE x(arg_set_id INTEGER, key TEXT, flat_key TEXT, value_type TEXT, int_value INTEGER, "
    "string_value TEXT, real_value REAL, display_value TEXT)";

// In the units of sql/plan.c.
enum { USUAL_ARGS_IN_A_SET = 4, COST_OF_A_SET = 10 };

typedef struct {
  sqlite3_vtab base;
  tc_arg_sets *sets;
} args_table;

// Also what extract_arg keeps between calls, which often ask for several keys of one set.
typedef struct {
  sqlite3_vtab_cursor base;
  tc_arg_sets *sets;
  tc_arg_list list;
  // The set that `list` holds, or -1.
  int64_t expanded;
  // The sets that are left, and the place in the first.
  uint32_t set, sets_end, place;
} cursor;

static cursor *create_cursor(tc_arg_sets *sets) {
  cursor *self = sqlite3_malloc(sizeof *self);
  if (self) *self = (cursor){.sets = sets, .list = tc_arg_list_make(tc_arg_sets_ctx(sets)), .expanded = -1};
  return self;
}

static void destroy_cursor(void *self) {
  tc_arg_list_free(&((cursor *)self)->list);
  sqlite3_free(self);
}

static int expand(cursor *self, uint32_t set) {
  if (self->expanded != set) tc_arg_sets_expand(self->sets, set, &self->list);
  self->expanded = set;
  if (tc_failed(tc_arg_sets_ctx(self->sets))) return SQLITE_NOMEM;
  return self->list.is_too_big ? SQLITE_TOOBIG : SQLITE_OK;
}

// Whether the value is the id of a set.
static bool read_id(const cursor *self, sqlite3_value *value, uint32_t *id) {
  int type = sqlite3_value_numeric_type(value);
  double number = sqlite3_value_double(value);
  if ((type != SQLITE_INTEGER && type != SQLITE_FLOAT) || number < 0 || number >= tc_arg_sets_count(self->sets))
    return false;
  *id = (uint32_t)number;
  return *id == number;
}

static int connect_table(sqlite3 *db, void *sets, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **error) {
  (void)argc, (void)argv, (void)error;
  int status = sqlite3_declare_vtab(db, DECLARATION);
  args_table *self = status == SQLITE_OK ? sqlite3_malloc(sizeof *self) : NULL;
  if (!self) return status == SQLITE_OK ? SQLITE_NOMEM : status;
  *self = (args_table){.sets = sets};
  *made = &self->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  sqlite3_free(base);
  return SQLITE_OK;
}

static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  double set_count = 1.0 + tc_arg_sets_count(((args_table *)base)->sets);
  for (int index = 0; index < info->nConstraint; index++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[index];
    if (!term->usable || term->iColumn != ARG_SET_ID || term->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    info->aConstraintUsage[index].argvIndex = 1;
    set_count = 1;
    break;
  }
  info->orderByConsumed = info->nOrderBy == 1 && info->aOrderBy[0].iColumn == ARG_SET_ID && !info->aOrderBy[0].desc;
  info->estimatedRows = (sqlite3_int64)set_count * USUAL_ARGS_IN_A_SET;
  info->estimatedCost = set_count * (double)COST_OF_A_SET;
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made) {
  *made = (sqlite3_vtab_cursor *)create_cursor(((args_table *)base)->sets);
  return *made ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  destroy_cursor(base);
  return SQLITE_OK;
}

static int reach_row(cursor *self) {
  for (; self->set < self->sets_end; self->set++, self->place = 0) {
    int status = expand(self, self->set);
    if (status != SQLITE_OK || self->place < self->list.args.count) return status;
  }
  return SQLITE_OK;
}

static int start_search(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  (void)plan_number, (void)plan_text;
  cursor *self = (cursor *)base;
  self->set = self->place = 0;
  self->sets_end = tc_arg_sets_count(self->sets);
  if (argc) self->sets_end = read_id(self, argv[0], &self->set) ? self->set + 1 : 0;
  return reach_row(self);
}

static int next_row(sqlite3_vtab_cursor *base) {
  ((cursor *)base)->place++;
  return reach_row((cursor *)base);
}

static int is_at_end(sqlite3_vtab_cursor *base) { return ((cursor *)base)->set >= ((cursor *)base)->sets_end; }

static void give_text(sqlite3_context *result, tc_str text) {
  sqlite3_result_text(result, (const char *)text.data, (int)text.size,
                      SQLITE_TRANSIENT);  // NOLINT(performance-no-int-to-ptr)
}

static int column_of(tc_arg_type type) {
  if (type == TC_ARG_STRING || type == TC_ARG_JSON) return STRING_VALUE;
  return type == TC_ARG_REAL ? REAL_VALUE : INT_VALUE;
}

static void give_value(sqlite3_context *result, const tc_arg_value *arg) {
  if (arg->type == TC_ARG_NULL) return;
  if (column_of(arg->type) == STRING_VALUE) give_text(result, arg->text);
  if (column_of(arg->type) == REAL_VALUE) sqlite3_result_double(result, arg->real);
  if (column_of(arg->type) == INT_VALUE) sqlite3_result_int64(result, arg->integer);
}

static uint8_t *print_real(uint8_t *at, double real) {
  if (isfinite(real)) return tc_print_double(at, real);
  if (isnan(real)) return TC_PRINT(at, "NaN");
  return real < 0 ? TC_PRINT(at, "-Infinity") : TC_PRINT(at, "Infinity");
}

static void give_display_value(sqlite3_context *result, const tc_arg_value *arg) {
  uint8_t text[2 + TC_NUMBER_ROOM], *end;
  switch (arg->type) {
    case TC_ARG_INT: end = tc_print_int(text, arg->integer); break;
    case TC_ARG_UINT: end = tc_print_uint(text, (uint64_t)arg->integer); break;
    case TC_ARG_BOOL: end = arg->integer ? TC_PRINT(text, "true") : TC_PRINT(text, "false"); break;
    case TC_ARG_POINTER: end = tc_print_hex(TC_PRINT(text, "0x"), (uint64_t)arg->integer, 1); break;
    case TC_ARG_REAL: end = print_real(text, arg->real); break;
    default: give_value(result, arg); return;
  }
  give_text(result, tc_str_between(text, end));
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
  static const char *const TYPE_NAMES[] = {
      [TC_ARG_INT] = "int",   [TC_ARG_UINT] = "uint",     [TC_ARG_BOOL] = "bool", [TC_ARG_POINTER] = "pointer",
      [TC_ARG_REAL] = "real", [TC_ARG_STRING] = "string", [TC_ARG_JSON] = "json", [TC_ARG_NULL] = "null"};
  const cursor *self = (cursor *)base;
  const tc_arg *arg = &self->list.args.items[self->place];
  switch (column) {
    case ARG_SET_ID: sqlite3_result_int64(result, self->set); break;
    case KEY: give_text(result, arg->key); break;
    case FLAT_KEY: give_text(result, arg->flat_key); break;
    case VALUE_TYPE: sqlite3_result_text(result, TYPE_NAMES[arg->value.type], -1, SQLITE_STATIC); break;
    case DISPLAY_VALUE: give_display_value(result, &arg->value); break;
    default:
      if (column == column_of(arg->value.type)) give_value(result, &arg->value);
  }
  return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = (int64_t)((uint64_t)((cursor *)base)->set << 32 | ((cursor *)base)->place);
  return SQLITE_OK;
}

static void extract_arg(sqlite3_context *result, int argc, sqlite3_value **argv) {
  (void)argc;
  cursor *self = sqlite3_user_data(result);
  const uint8_t *key_data = sqlite3_value_text(argv[1]);
  tc_str key = {key_data, (size_t)sqlite3_value_bytes(argv[1])};
  uint32_t set;
  if (!key_data || !read_id(self, argv[0], &set)) return;
  int status = expand(self, set);
  if (status != SQLITE_OK) {
    sqlite3_result_error_code(result, status);
    return;
  }
  for (uint32_t place = self->list.args.count; place--;) {
    const tc_arg *arg = &self->list.args.items[place];
    if (!tc_str_equals(arg->key, key)) continue;
    give_value(result, &arg->value);
    return;
  }
}

static const sqlite3_module MODULE = {
    .xCreate = connect_table,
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

int tc_args_module_add(sqlite3 *db, tc_arg_sets *sets) {
  cursor *memory = create_cursor(sets);
  if (!memory) return SQLITE_NOMEM;
  int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  int status = sqlite3_create_function_v2(db, "extract_arg", 2, flags, memory, extract_arg, NULL, NULL, destroy_cursor);
  if (status == SQLITE_OK) status = sqlite3_create_module(db, "trace_args", &MODULE, sets);
  return status == SQLITE_OK ? sqlite3_exec(db, "CREATE VIRTUAL TABLE args USING trace_args", NULL, NULL, NULL)
                             : status;
}
