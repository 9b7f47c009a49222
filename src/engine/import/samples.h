// Fills perf_sample. Samples wait in memory until the threads are known.
#pragma once

#include "engine/import/callsites.h"
#include "engine/import/writer.h"

typedef struct {
  tc_time time;
  int32_t tid;
  uint32_t cpu, stack, session;
  uint8_t cpu_mode, unwind_error;
  bool has_unwind_error;
} tc_waiting_sample;

// Zeroed at first.
typedef struct {
  TC_VEC(tc_waiting_sample) waiting;
  uint32_t written;
  // Each sequence that has samples is a session: its number plus 1, by the sequence's.
  tc_map session_by_sequence;
} tc_sample_rows;

void tc_sample_rows_read(tc_sample_rows *rows, tc_stacks *stacks, const tc_sequence *sequence, tc_str perf_sample,
                         tc_time time);
// After the replays. Returns whether there is more to write.
bool tc_sample_rows_write_some(tc_sample_rows *rows, tc_table_writer *writer, tc_callsites *callsites,
                               tc_clocks *clocks);
