// Shows a table of columns to SQLite, as a read-only virtual table. The module's client data is the tc_tables, and
// its argument names one of them.
#pragma once

#include <sqlite3.h>

#include "engine/tables/tables.h"

extern const sqlite3_module tc_table_module;

// What the planner has learnt of a column. It looks only when a query first needs it.
typedef struct {
  bool is_examined;
  // The table's own order is this column's, as with ids and, as a rule, times.
  bool is_sorted;
  double rows_per_value;
  uint32_t lookup_count;
  uint32_t *index;
} tc_column_facts;

typedef struct {
  sqlite3_vtab base;
  const tc_ctx *trace_ctx;
  // Holds the indexes, so that running out of memory for one fails only that query.
  tc_ctx *ctx;
  const tc_pool *strings;
  const tc_table *table;
  tc_column_facts facts[TC_MAX_COLUMNS];
} tc_virtual_table;

// After a table's own columns come hidden ones, which are other names of the rowid or of a column. This gives the
// column behind any of them, and a negative number for the rowid.
int tc_virtual_table_column(const tc_virtual_table *table, int declared);
