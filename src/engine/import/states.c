#include "engine/import/states.h"

// A state's handle is its row plus 1. Most cells stay NULL, so only the others are set.
static void open_row(void *self, tc_thread_state *state) {
  tc_table_writer *writer = self;
  tc_tables *tables = writer->tables;
  tc_writer_note_time(writer, state->start_ns);
  uint32_t row = tc_tables_add_row(tables, TC_TABLE_thread_state, NULL, 0);
  state->handle = row + 1;
  TC_SET_CELL(tables, thread_state, ts, row, state->start_ns);
  TC_SET_CELL(tables, thread_state, utid, row, state->thread);
  TC_SET_CELL(tables, thread_state, state, row, state->name);
  if (state->cpu != TC_NONE) TC_SET_CELL(tables, thread_state, cpu, row, state->cpu);
  if (state->waker != TC_NONE) TC_SET_CELL(tables, thread_state, waker_utid, row, state->waker);
  if (state->waker_handle) TC_SET_CELL(tables, thread_state, waker_id, row, state->waker_handle - 1);
}

static void close_row(void *self, const tc_thread_state *state) {
  tc_tables *tables = ((tc_table_writer *)self)->tables;
  uint32_t row = state->handle - 1;
  TC_SET_CELL(tables, thread_state, dur, row, state->is_end_unknown ? -1 : state->end_ns - state->start_ns);
  if (state->has_io_wait) TC_SET_CELL(tables, thread_state, io_wait, row, state->io_wait);
  if (state->blocked_function) TC_SET_CELL(tables, thread_state, blocked_function, row, state->blocked_function);
}

tc_state_sink tc_state_rows(tc_table_writer *writer) { return (tc_state_sink){writer, open_row, close_row}; }
