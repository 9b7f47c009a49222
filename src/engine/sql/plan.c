#include "engine/sql/plan.h"

#include <math.h>

#include "engine/tables/row_order.h"

enum { SAMPLE_ROWS = 256, GUESSED_DISTINCT_STRINGS = 100 };

// Passing over a row that fails a term costs far less than handing it to SQLite, which is the unit.
static const double SKIPPED_ROW_COST = 0.1;
// Through an index the rows are far apart in memory.
static const double SKIPPED_LOOKUP_COST = 0.3;
static const double SHARE_KEPT_BY_A_TERM = 0.3, SHARE_KEPT_BY_A_GLOB = 0.02;

// Ids are dense, so the span of a sample is close to their number.
static double guess_distinct_values(const tc_column *column, uint32_t row_count) {
  if (column->type == TC_COLUMN_TEXT) return GUESSED_DISTINCT_STRINGS;
  if (column->type == TC_COLUMN_ROW) return row_count + 1.0;
  double least = INFINITY;
  double greatest = -INFINITY;
  for (uint32_t row = 0; row < row_count; row += row_count / SAMPLE_ROWS + 1) {
    int64_t cell = tc_column_get(column, row);
    if (cell == TC_NULL) continue;
    least = TC_MIN(least, (double)cell);
    greatest = TC_MAX(greatest, (double)cell);
  }
  return greatest >= least ? greatest - least + 1 : 1;
}

static const tc_column_facts *facts_of(tc_virtual_table *self, int column_index) {
  tc_column_facts *facts = &self->facts[column_index];
  if (facts->is_examined) return facts;
  const tc_column *column = &self->table->columns[column_index];
  facts->is_examined = true;
  facts->is_sorted = tc_is_in_order(column, self->table->row_count);
  facts->rows_per_value = 1 + floor(self->table->row_count / guess_distinct_values(column, self->table->row_count));
  return facts;
}

static bool is_column(const tc_virtual_table *self, int column) {
  return column >= 0 && column < (int)self->table->column_count;
}

static bool can_apply(const tc_virtual_table *self, sqlite3_index_info *info, int index) {
  const struct sqlite3_index_constraint *constraint = &info->aConstraint[index];
  int column = tc_virtual_table_column(self, constraint->iColumn);
  if (!constraint->usable || column < 0) return false;
  bool is_text = self->table->columns[column].type == TC_COLUMN_TEXT;
  switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
      return !is_text || sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") == 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE: return !is_text;
    case SQLITE_INDEX_CONSTRAINT_GLOB: return is_text;
    default:
      return constraint->op == SQLITE_INDEX_CONSTRAINT_ISNULL || constraint->op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
  }
}

// Picks the most telling way in, and returns how many rows it leaves to look at.
static double choose_access(tc_virtual_table *self, tc_plan *plan) {
  double fewest = self->table->row_count;
  double in_range = fewest;
  for (int term = 0; term < plan->term_count; term++) {
    int operation = plan->terms[term].operation;
    const tc_column_facts *facts = facts_of(self, plan->terms[term].column);
    if (operation != SQLITE_INDEX_CONSTRAINT_EQ && operation != SQLITE_INDEX_CONSTRAINT_IS) {
      if (facts->is_sorted) in_range *= SHARE_KEPT_BY_A_TERM;
    } else if (facts->rows_per_value < fewest) {
      fewest = facts->rows_per_value;
      plan->is_lookup = !facts->is_sorted;
      plan->index_column = plan->is_lookup ? plan->terms[term].column : TC_NO_COLUMN;
    }
  }
  return TC_MIN(fewest, in_range);
}

// ORDER BY, GROUP BY and DISTINCT all arrive as an order. SQLite sorts for those of several columns.
static void choose_order(tc_virtual_table *self, sqlite3_index_info *info, bool reads_all, tc_plan *plan) {
  if (info->nOrderBy != 1 || !is_column(self, info->aOrderBy[0].iColumn)) return;
  int column = info->aOrderBy[0].iColumn;
  if (!facts_of(self, column)->is_sorted) {
    if (!reads_all) return;
    plan->index_column = column;
  }
  info->orderByConsumed = true;
  plan->is_descending = info->aOrderBy[0].desc;
  if (sqlite3_vtab_distinct(info) >= 2 && info->colUsed == (uint64_t)1 << column) plan->distinct_column = column;
}

// EXPLAIN QUERY PLAN prints it, so it is text: one letter for each of the plan's numbers.
enum { LETTER_OF_0 = '1' };

static char *write_plan(const tc_plan *plan) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "%c%c%c%c", LETTER_OF_0 + plan->index_column, LETTER_OF_0 + plan->is_lookup,
                      LETTER_OF_0 + plan->is_descending, LETTER_OF_0 + plan->distinct_column);
  for (int term = 0; term < plan->term_count; term++) {
    sqlite3_str_appendf(text, "%c%c", LETTER_OF_0 + plan->terms[term].column,
                        LETTER_OF_0 + plan->terms[term].operation);
  }
  return sqlite3_str_finish(text);
}

void tc_plan_read(const char *text, tc_plan *plan) {
  plan->index_column = *text++ - LETTER_OF_0;
  plan->is_lookup = *text++ - LETTER_OF_0;
  plan->is_descending = *text++ - LETTER_OF_0;
  plan->distinct_column = *text++ - LETTER_OF_0;
  for (plan->term_count = 0; *text; plan->term_count++) {
    plan->terms[plan->term_count].column = *text++ - LETTER_OF_0;
    plan->terms[plan->term_count].operation = *text++ - LETTER_OF_0;
  }
}

int tc_plan_choose(sqlite3_vtab *base, sqlite3_index_info *info) {
  tc_virtual_table *self = (tc_virtual_table *)base;
  tc_plan plan = {.index_column = TC_NO_COLUMN, .distinct_column = TC_NO_COLUMN};
  for (int index = 0; index < info->nConstraint && plan.term_count < TC_MAX_PLAN_TERMS; index++) {
    if (!can_apply(self, info, index)) continue;
    plan.terms[plan.term_count].column = tc_virtual_table_column(self, info->aConstraint[index].iColumn);
    plan.terms[plan.term_count].operation = info->aConstraint[index].op;
    info->aConstraintUsage[index].argvIndex = ++plan.term_count;
  }
  double examined = choose_access(self, &plan);
  bool reads_all = examined == self->table->row_count;
  choose_order(self, info, reads_all, &plan);
  double kept = examined * pow(SHARE_KEPT_BY_A_TERM, plan.term_count - !reads_all);
  for (int term = 0; term < plan.term_count; term++) {
    if (plan.terms[term].operation == SQLITE_INDEX_CONSTRAINT_GLOB) kept *= SHARE_KEPT_BY_A_GLOB / SHARE_KEPT_BY_A_TERM;
  }
  info->estimatedRows = 1 + (sqlite3_int64)kept;
  info->estimatedCost = 1 + kept + examined * (plan.is_lookup ? SKIPPED_LOOKUP_COST : SKIPPED_ROW_COST);
  info->idxStr = write_plan(&plan);
  info->needToFreeIdxStr = true;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
