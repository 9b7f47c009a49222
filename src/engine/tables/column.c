#include "engine/tables/column.h"

#include <math.h>

#include "wire/cursor.h"

void *tc_column_add_block(tc_ctx *ctx, tc_column *column, uint32_t row) {
  while (column->blocks.count <= row / TC_BLOCK_ROWS) {
    if (!TC_VEC_PUSH(ctx, &column->blocks, NULL)) return NULL;
  }
  size_t cell_bytes = tc_column_is_wide(column) ? sizeof(int64_t) : sizeof(int32_t);
  return column->blocks.items[row / TC_BLOCK_ROWS] = tc_alloc(ctx, TC_BLOCK_ROWS, cell_bytes);
}

int64_t tc_real_cell(double value) {
  if (isnan(value)) return TC_NULL;
  double magnitude = fabs(value);
  int64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  return value < 0 ? -bits : bits;
}

double tc_cell_real(int64_t cell) {
  return cell < 0 ? -tc_double_from_bits(0 - (uint64_t)cell) : tc_double_from_bits((uint64_t)cell);
}
