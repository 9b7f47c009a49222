#include "engine/import/states.h"

// A state's handle is its row plus 1.
static void open_row(void *self, tc_thread_state *state) {
  tc_table_writer *writer = self;
  tc_writer_note_time(writer, state->start_ns);
  state->handle = 1 + TC_ADD_ROW(writer->tables, thread_state, state->start_ns, TC_NULL, tc_index_cell(state->cpu),
                                 state->thread, state->name, TC_NULL, TC_NULL, tc_index_cell(state->waker),
                                 tc_index_cell(state->waker_handle - 1), TC_NULL);
}

static void close_row(void *self, const tc_thread_state *state) {
  tc_tables *tables = ((tc_table_writer *)self)->tables;
  uint32_t row = state->handle - 1;
  TC_SET_CELL(tables, thread_state, dur, row, state->is_end_unknown ? -1 : state->end_ns - state->start_ns);
  if (state->has_io_wait) TC_SET_CELL(tables, thread_state, io_wait, row, state->io_wait);
  if (state->blocked_function) TC_SET_CELL(tables, thread_state, blocked_function, row, state->blocked_function);
}

tc_state_sink tc_state_rows(tc_table_writer *writer) { return (tc_state_sink){writer, open_row, close_row}; }
