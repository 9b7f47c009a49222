#include "engine/tables/time_order.h"

#include "engine/tables/row_order.h"

static void move_rows(tc_ctx *ctx, tc_column *column, const uint32_t *old_rows, uint32_t row_count) {
  if (!column->blocks.count) return;
  tc_column moved = {column->type};
  for (uint32_t row = 0; row < row_count; row++) tc_column_set(ctx, &moved, row, tc_column_get(column, old_rows[row]));
  for (uint32_t block = 0; block < column->blocks.count; block++) tc_free(ctx, column->blocks.items[block]);
  TC_VEC_FREE(ctx, &column->blocks);
  *column = moved;
}

static void renumber_references(tc_ctx *ctx, const tc_time_order *order) {
  uint32_t *new_rows = tc_alloc(ctx, order->table->row_count, sizeof *new_rows);
  if (!new_rows) return;
  for (uint32_t row = 0; row < order->table->row_count; row++) new_rows[order->old_rows[row]] = row;
  for (size_t index = 0; index < TC_COUNT_OF(order->references); index++) {
    tc_column *column = order->references[index].column;
    for (uint32_t row = 0; row < order->references[index].row_count; row++) {
      int64_t cell = tc_column_get(column, row);
      if (cell != TC_NULL) tc_column_set(ctx, column, row, new_rows[cell]);
    }
  }
  tc_free(ctx, new_rows);
}

bool tc_time_order_step(tc_tables *tables, tc_time_order *order) {
  tc_table *table = order->table;
  if (!order->old_rows) {
    const tc_column *times = &table->columns[order->time_column];
    if (tc_is_in_order(times, table->row_count)) return false;
    order->old_rows = tc_row_order(tables->ctx, tables->strings, times, table->row_count);
    return true;
  }
  if (order->moved_columns < table->column_count) {
    move_rows(tables->ctx, &table->columns[order->moved_columns++], order->old_rows, table->row_count);
    return true;
  }
  renumber_references(tables->ctx, order);
  tc_free(tables->ctx, order->old_rows);
  return false;
}
