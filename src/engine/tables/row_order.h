// Sorts the rows of a table by one column, as SQLite would. The result serves as an index, at 4 bytes a row.
#pragma once

#include "engine/tables/tables.h"

// As SQLite compares two cells of the column: NULL comes first, and text goes by its bytes.
int tc_cells_compare(const tc_pool *strings, const tc_column *column, int64_t a, int64_t b);

// Whether the table's own order will do. For text, only if all cells are equal.
bool tc_is_in_order(const tc_column *column, uint32_t row_count);

// The row numbers, with equal cells in the table's order. NULL when out of memory.
uint32_t *tc_row_order(tc_ctx *ctx, const tc_pool *strings, const tc_column *column, uint32_t row_count);
