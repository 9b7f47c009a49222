// Chooses how to read a virtual table, and tells SQLite what that costs.
#pragma once

#include "engine/sql/table_module.h"

enum { TC_MAX_PLAN_TERMS = 12, TC_NO_COLUMN = -1 };

// Terms only narrow the search: SQLite checks each again, by its own rules for mixed types. So one may be ignored.
typedef struct {
  int term_count;
  struct {
    int column;
    int operation;  // SQLITE_INDEX_CONSTRAINT_...
  } terms[TC_MAX_PLAN_TERMS];
  // The column whose index leads the way, if any.
  int index_column;
  // The index finds the rows with one value, which a scan would give in the same order.
  bool is_lookup;
  bool is_descending;
  // Of rows that are equal in this column, one is enough.
  int distinct_column;
} tc_plan;

// xBestIndex. The plan travels to xFilter in `idxStr`.
int tc_plan_choose(sqlite3_vtab *base, sqlite3_index_info *info);
void tc_plan_read(const char *text, tc_plan *plan);
