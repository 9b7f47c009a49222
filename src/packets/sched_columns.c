#include "packets/sched_columns.h"

#include "fields.h"
#include "wire/encode.h"

#define COMPACT(name) PB_FtraceEventBundle_CompactSched_##name

enum { TIMESTAMP, PID, PRIO, COMM, DETAIL, FLAGS, COLUMNS };
enum { LAST_FIELD = COMPACT(waking_common_flags) };

// Field 0 is never present.
static const uint32_t FIELDS[TC_SCHED_KINDS][COLUMNS] = {
    [TC_SCHED_SWITCH] = {[TIMESTAMP] = COMPACT(switch_timestamp),
                         [PID] = COMPACT(switch_next_pid),
                         [PRIO] = COMPACT(switch_next_prio),
                         [COMM] = COMPACT(switch_next_comm_index),
                         [DETAIL] = COMPACT(switch_prev_state)},
    [TC_SCHED_WAKING] = {[TIMESTAMP] = COMPACT(waking_timestamp),
                         [PID] = COMPACT(waking_pid),
                         [PRIO] = COMPACT(waking_prio),
                         [COMM] = COMPACT(waking_comm_index),
                         [DETAIL] = COMPACT(waking_target_cpu),
                         [FLAGS] = COMPACT(waking_common_flags)},
};

typedef struct {
  tc_ctx *ctx;
  tc_cursor columns[LAST_FIELD + 1];
  TC_VEC(tc_str) comms;
} column_reader;

static bool find_columns(column_reader *reader, tc_str message) {
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next_cold(&cursor, &field);) {
    if (field.type != TC_WIRE_BYTES || field.number > LAST_FIELD || reader->columns[field.number].at) return false;
    if (field.number != COMPACT(intern_table)) {
      reader->columns[field.number] = tc_cursor_over(field.bytes);
    } else if (!TC_VEC_PUSH(reader->ctx, &reader->comms, field.bytes)) {
      return false;
    }
  }
  return tc_cursor_is_done(&cursor);
}

static bool read_rows(column_reader *reader, const uint32_t *fields, tc_sched_rows *rows) {
  bool has_flags = !tc_cursor_is_done(&reader->columns[fields[FLAGS]]);
  for (uint64_t timestamp = 0; !tc_cursor_is_done(&reader->columns[fields[TIMESTAMP]]);) {
    uint64_t values[COLUMNS] = {0};
    for (int column = 0; column < (has_flags ? COLUMNS : FLAGS); column++) {
      if (!tc_cursor_varint(&reader->columns[fields[column]], &values[column])) return false;
    }
    if (values[COMM] >= reader->comms.count) return false;
    timestamp += values[TIMESTAMP];
    tc_sched_row row = {timestamp,      values[PID], values[PRIO], reader->comms.items[values[COMM]],
                        values[DETAIL], has_flags,   values[FLAGS]};
    if (!TC_VEC_PUSH(reader->ctx, rows, row)) return false;
  }
  return true;
}

bool tc_sched_columns_read(tc_ctx *ctx, tc_str compact_sched, tc_sched_rows rows[TC_SCHED_KINDS]) {
  column_reader reader = {ctx};
  bool is_whole = find_columns(&reader, compact_sched);
  for (int kind = 0; kind < TC_SCHED_KINDS; kind++) {
    rows[kind].count = 0;
    is_whole = is_whole && read_rows(&reader, FIELDS[kind], &rows[kind]);
  }
  for (int field = 0; field <= LAST_FIELD; field++) is_whole &= tc_cursor_is_done(&reader.columns[field]);
  TC_VEC_FREE(ctx, &reader.comms);
  return is_whole;
}

typedef struct {
  // Each entry as its whole field, which is never empty, so that every name has an id from 1.
  tc_pool table;
  tc_buf entry;
  tc_buf *out;
} comm_table;

static uint64_t index_of(comm_table *comms, tc_str comm) {
  comms->entry.size = 0;
  tc_put_bytes_field(&comms->entry, COMPACT(intern_table), comm);
  uint32_t known = comms->table.strings.count;
  uint32_t id = tc_pool_add(comms->out->ctx, &comms->table, tc_buf_view(&comms->entry));
  if (id > known) tc_buf_put(comms->out, tc_buf_view(&comms->entry));
  return id - 1;
}

void tc_sched_columns_write(const tc_sched_rows rows[TC_SCHED_KINDS], tc_buf *out) {
  comm_table comms = {.entry = tc_buf_make(out->ctx), .out = out};
  for (int kind = 0; kind < TC_SCHED_KINDS; kind++) {
    tc_buf columns[COLUMNS];
    for (int column = 0; column < COLUMNS; column++) columns[column] = tc_buf_make(out->ctx);
    for (uint32_t index = 0; index < rows[kind].count; index++) {
      const tc_sched_row *row = &rows[kind].items[index];
      tc_put_varint(&columns[TIMESTAMP], row->timestamp - (index ? row[-1].timestamp : 0));
      tc_put_varint(&columns[PID], row->pid);
      tc_put_varint(&columns[PRIO], row->prio);
      tc_put_varint(&columns[COMM], index_of(&comms, row->comm));
      tc_put_varint(&columns[DETAIL], row->detail);
      if (row->has_flags) tc_put_varint(&columns[FLAGS], row->flags);
    }
    for (int column = 0; column < COLUMNS; column++) {
      if (columns[column].size) tc_put_bytes_field(out, FIELDS[kind][column], tc_buf_view(&columns[column]));
      tc_buf_free(&columns[column]);
    }
  }
  tc_pool_free(out->ctx, &comms.table);
  tc_buf_free(&comms.entry);
}
