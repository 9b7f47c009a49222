// What the parts of the import share while they fill the tables.
#pragma once

#include "engine/tables/tables.h"

typedef struct tc_track_rows tc_track_rows;

typedef struct {
  tc_trace *trace;
  tc_tables *tables;
  tc_track_rows *tracks;
  // The bounds so far. The start is above the end if there are none.
  int64_t start_ns, end_ns;
} tc_table_writer;

TC_INLINE void tc_writer_note_time(tc_table_writer *writer, int64_t ts_ns) {
  writer->start_ns = TC_MIN(writer->start_ns, ts_ns);
  writer->end_ns = TC_MAX(writer->end_ns, ts_ns);
}

TC_INLINE int64_t tc_writer_name(tc_table_writer *writer, tc_text text) {
  return text.id ? text.id : tc_name_cell(writer->tables, text.str);
}
