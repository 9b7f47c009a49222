// One column of a table, in blocks that never move, so that it grows without a copy. A zeroed column is all NULL, and
// a block in which nothing is set takes no memory.
#pragma once

#include "base/vector.h"

// Every cell is read and written as an int64_t: a number, the id of a string, or tc_real_cell of a double.
#define TC_NULL INT64_MIN

typedef enum {
  // The number of the row, which is not stored.
  TC_COLUMN_ROW,
  TC_COLUMN_INT32,
  TC_COLUMN_INT64,
  TC_COLUMN_REAL,
  TC_COLUMN_TEXT,
} tc_column_type;

enum { TC_BLOCK_ROWS = 1 << 12 };

typedef struct {
  tc_column_type type;
  // A cell is stored with its top bit flipped, which makes zeroed memory NULL.
  TC_VEC(void *) blocks;
} tc_column;

TC_INLINE bool tc_column_is_wide(const tc_column *column) {
  return column->type == TC_COLUMN_INT64 || column->type == TC_COLUMN_REAL;
}

TC_INLINE void *tc_column_block(const tc_column *column, uint32_t row) {
  return row / TC_BLOCK_ROWS < column->blocks.count ? column->blocks.items[row / TC_BLOCK_ROWS] : NULL;
}

TC_INLINE int64_t tc_column_get(const tc_column *column, uint32_t row) {
  const void *block = tc_column_block(column, row);
  if (!block) return column->type == TC_COLUMN_ROW ? row : TC_NULL;
  if (tc_column_is_wide(column)) return ((const int64_t *)block)[row % TC_BLOCK_ROWS] ^ INT64_MIN;
  int32_t stored = ((const int32_t *)block)[row % TC_BLOCK_ROWS];
  return stored ? stored ^ INT32_MIN : TC_NULL;
}

// NULL when out of memory.
void *tc_column_add_block(tc_ctx *ctx, tc_column *column, uint32_t row);

TC_INLINE void tc_column_set(tc_ctx *ctx, tc_column *column, uint32_t row, int64_t cell) {
  void *block = tc_column_block(column, row);
  if (TC_UNLIKELY(!block) && (cell == TC_NULL || !(block = tc_column_add_block(ctx, column, row)))) return;
  if (tc_column_is_wide(column)) {
    ((int64_t *)block)[row % TC_BLOCK_ROWS] = cell ^ INT64_MIN;
  } else {
    ((int32_t *)block)[row % TC_BLOCK_ROWS] = cell == TC_NULL ? 0 : (int32_t)cell ^ INT32_MIN;
  }
}

// Cells compare as their doubles do, so one kind of search and sort serves all numbers. NaN is NULL, as in SQLite.
int64_t tc_real_cell(double value);
double tc_cell_real(int64_t cell);
