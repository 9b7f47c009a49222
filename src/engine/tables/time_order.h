// Puts the rows of a table in order of time, a column a step. Its rows come from several sources, one after another.
#pragma once

#include "engine/tables/tables.h"

// Set `table` and `time_column`, and zero the rest.
typedef struct {
  tc_table *table;
  uint32_t time_column;
  // Columns, of any table, that hold ids of this one's rows.
  struct {
    tc_column *column;
    uint32_t row_count;
  } references[5];

  uint32_t *old_rows;
  uint32_t moved_columns;
} tc_time_order;

// Returns whether there is more to do.
bool tc_time_order_step(tc_tables *tables, tc_time_order *order);
