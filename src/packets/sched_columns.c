#include "packets/sched_columns.h"

#include "base/pool.h"
#include "wire/encode.h"

static bool read_rows(tc_ctx *ctx, tc_compact_sched *compact, tc_sched_kind kind, tc_sched_rows *rows) {
  tc_cursor *columns = compact->columns[kind];
  tc_sched_row row = {.has_flags = !tc_cursor_is_done(&columns[TC_SCHED_FLAGS])};
  for (rows->count = 0; !tc_cursor_is_done(&columns[TC_SCHED_TIME]);) {
    if (!tc_sched_next_row(columns, compact->comms.count, row.of)) return false;
    if (row.has_flags && !tc_cursor_varint(&columns[TC_SCHED_FLAGS], &row.of[TC_SCHED_FLAGS])) return false;
    row.comm = compact->comms.items[row.of[TC_SCHED_COMM]];
    if (!TC_VEC_PUSH(ctx, rows, row)) return false;
  }
  for (int column = 0; column < TC_SCHED_COLUMNS; column++) {
    if (!tc_cursor_is_done(&columns[column])) return false;
  }
  return true;
}

bool tc_sched_columns_read(tc_ctx *ctx, tc_compact_sched *compact, tc_sched_rows rows[TC_SCHED_KINDS]) {
  bool is_whole = !compact->odd_columns && !compact->unknown_fields;
  for (tc_sched_kind kind = 0; kind < TC_SCHED_KINDS; kind++) is_whole &= read_rows(ctx, compact, kind, &rows[kind]);
  return is_whole;
}

// Writes the names that `table` lacks, and sets each row's index. The table holds each name as its whole field, which
// is never empty, so that every name has an id from 1.
static void intern_comms(tc_sched_rows *rows, tc_pool *table, tc_buf *out) {
  for (uint32_t index = 0; index < rows->count; index++) {
    size_t start = out->size;
    uint32_t known = table->strings.count;
    tc_put_bytes_field(out, PB_FtraceEventBundle_CompactSched_intern_table, rows->items[index].comm);
    uint32_t id = tc_pool_add(out->ctx, table, tc_str_skip(tc_buf_view(out), start));
    if (id <= known) out->size = start;
    rows->items[index].of[TC_SCHED_COMM] = id - 1;
  }
}

static void write_column(const tc_sched_rows *rows, tc_sched_kind kind, int column, tc_buf *out) {
  if (!rows->count || (column == TC_SCHED_FLAGS && !rows->items[0].has_flags)) return;
  tc_nested list = tc_put_open(out, tc_sched_fields[kind][column]);
  for (uint32_t index = 0; index < rows->count; index++) {
    uint64_t base = column == TC_SCHED_TIME && index ? rows->items[index - 1].of[column] : 0;
    tc_put_varint(out, rows->items[index].of[column] - base);
  }
  tc_put_close(out, list);
}

void tc_sched_columns_write(tc_sched_rows rows[TC_SCHED_KINDS], tc_buf *out) {
  tc_pool comms = {0};
  tc_nested message = tc_put_open(out, PB_FtraceEventBundle_compact_sched);
  for (tc_sched_kind kind = 0; kind < TC_SCHED_KINDS; kind++) {
    intern_comms(&rows[kind], &comms, out);
    for (int column = 0; column < TC_SCHED_COLUMNS; column++) write_column(&rows[kind], kind, column, out);
  }
  tc_put_close(out, message);
  tc_pool_free(out->ctx, &comms);
}
