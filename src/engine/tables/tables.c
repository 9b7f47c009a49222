#include "engine/tables/tables.h"

#define COLUMN_NAME(table, name, type) #name,
#define COLUMN(table, name, type) {TC_COLUMN_##type},
#define TABLE(table) {#table, {TC_COLUMNS_##table(COLUMN_NAME, table)}, {TC_COLUMNS_##table(COLUMN, table)}},

static const tc_table EMPTY_TABLES[TC_TABLE_COUNT] = {TC_TABLES(TABLE)};

tc_tables *tc_tables_create(tc_trace *trace) {
  tc_tables *tables = TC_NEW(trace->ctx, tc_tables);
  if (!tables) return NULL;
  tables->ctx = trace->ctx;
  tables->strings = &trace->strings;
  tables->args = tc_arg_sets_create(trace);
  memcpy(tables->all, EMPTY_TABLES, sizeof EMPTY_TABLES);
  for (tc_table *table = tables->all; table < tables->all + TC_TABLE_COUNT; table++) {
    while (table->column_count < TC_MAX_COLUMNS && table->column_names[table->column_count]) table->column_count++;
  }
  return tables;
}

uint32_t tc_tables_refuse_row(tc_tables *tables, const tc_table *table) {
  tc_fail(tables->ctx, TC_OVER_LIMIT, "the table %s would have more than %d rows", table->name, TC_MAX_ROWS);
  return 0;
}

uint32_t tc_tables_add_row(tc_tables *tables, tc_table_id id, const int64_t *cells, size_t cell_count) {
  return tc_tables_add_cells(tables, id, tables->all[id].column_count - cell_count, cells, cell_count);
}
