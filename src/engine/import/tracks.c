#include "engine/import/tracks.h"

#include "timeline/origins/switching.h"
#include "timeline/patterns.h"

// What a row stands for, and what its `subject` is.
typedef enum {
  FOR_TRACK,    // One of the trace's
  FOR_THREAD,   // A thread's own stack, which markers and any number of the trace's tracks may share
  FOR_PROCESS,  // A process
  FOR_ASYNC,    // A process or TC_NONE: its async slices of one name that the input puts on no track
} row_kind;

typedef struct {
  row_kind kind;
  uint32_t subject;
  uint32_t name;
} track_row;

// A row of `counter` whose track is not known yet.
typedef struct {
  uint32_t row, track;
} waiting_sample;

struct tc_track_rows {
  tc_trace *trace;
  tc_tables *tables;
  TC_VEC(track_row) rows;
  tc_map number_by_key;
  TC_VEC(waiting_sample) waiting;
};

tc_track_rows *tc_track_rows_create(tc_trace *trace, tc_tables *tables) {
  tc_track_rows *self = TC_NEW(trace->ctx, tc_track_rows);
  if (self) *self = (tc_track_rows){trace, tables};
  return self;
}

static uint32_t need_row(tc_track_rows *self, row_kind kind, uint32_t subject, uint32_t name) {
  uint64_t key = (uint64_t)kind << 32 | subject;
  uint32_t number = tc_map_get(&self->number_by_key, key, name);
  if (number) return number - 1;
  tc_ctx *ctx = self->trace->ctx;
  if (!TC_VEC_PUSH(ctx, &self->rows, (track_row){kind, subject, name})) return 0;
  tc_map_set(ctx, &self->number_by_key, key, name, self->rows.count);
  return self->rows.count - 1;
}

static uint32_t row_of_track(tc_track_rows *self, uint32_t index) {
  const tc_track *track = &self->trace->tracks.items[index];
  if (track->kind == TC_TRACK_THREAD && !track->has_own_stack && track->thread != TC_NONE) {
    return need_row(self, FOR_THREAD, track->thread, 0);
  }
  if (track->kind == TC_TRACK_PROCESS && track->process != TC_NONE)
    return need_row(self, FOR_PROCESS, track->process, 0);
  return need_row(self, FOR_TRACK, index, 0);
}

uint32_t tc_track_of_slice(tc_track_rows *self, const tc_slice *slice, int64_t name) {
  const tc_place *place = &slice->place;
  if (place->track != TC_NONE) {
    const tc_track *track = &self->trace->tracks.items[place->track];
    if (track->kind != TC_TRACK_THREAD || track->has_own_stack) return row_of_track(self, place->track);
  }
  if (slice->row == TC_ON_TRACE) return row_of_track(self, 0);
  if (slice->row == TC_ON_PROCESS && place->process != TC_NONE) return need_row(self, FOR_PROCESS, place->process, 0);
  if (slice->row == TC_ON_THREAD && place->thread != TC_NONE) return need_row(self, FOR_THREAD, place->thread, 0);
  return need_row(self, FOR_ASYNC, place->process, name == TC_NULL ? 0 : (uint32_t)name);
}

int64_t tc_track_of_counter(tc_track_rows *self, uint32_t track, uint32_t counter_row) {
  if (!self->trace->tracks.items[track].awaits_process) return need_row(self, FOR_TRACK, track, 0);
  TC_VEC_PUSH(self->trace->ctx, &self->waiting, (waiting_sample){counter_row, track});
  return TC_NULL;
}

static void place_waiting_samples(tc_track_rows *self) {
  for (uint32_t index = 0; index < self->waiting.count; index++) {
    waiting_sample sample = self->waiting.items[index];
    uint32_t track = tc_settled_track(self->trace, sample.track);
    if (track != TC_NONE) TC_SET_CELL(self->tables, counter, track_id, sample.row, need_row(self, FOR_TRACK, track, 0));
  }
  TC_VEC_FREE(self->trace->ctx, &self->waiting);
}

// The cells that the tables share, in their order, and room for the owner's and the machine's, which
// follow them.
enum { ID, NAME, TYPE, PARENT_ID, TRACK_CELLS, UNIT = TRACK_CELLS, DESCRIPTION, COUNTER_CELLS };
enum { MACHINE = COUNTER_CELLS + 1, MAX_CELLS };

static void add_to_subset(tc_tables *tables, tc_table_id table, int64_t *cells, size_t shared_cells, uint32_t owner) {
  cells[shared_cells] = owner;
  cells[shared_cells + 1] = cells[MACHINE];
  tc_tables_add_row(tables, table, cells, shared_cells + 2);
}

static uint32_t machine_of(const tc_trace *trace, track_row row) {
  if (row.kind == FOR_TRACK) return tc_machine_of_track(trace, row.subject);
  if (row.kind == FOR_THREAD) return trace->identities.threads.items[row.subject].machine;
  return row.subject == TC_NONE ? 0 : trace->identities.processes.items[row.subject].machine;
}

static void write_track(tc_track_rows *self, const tc_track *track, int64_t *cells) {
  tc_tables *tables = self->tables;
  bool is_counter = track->kind == TC_TRACK_COUNTER;
  cells[NAME] = tc_pooled_cell(track->name);
  if (track->parent != TC_NONE && track->parent && !track->is_broken)
    cells[PARENT_ID] = row_of_track(self, track->parent);
  if (track->kind == TC_TRACK_STATE) {
    cells[TYPE] = tc_text_cell(tables, TC_STR("state"));
    return;
  }
  if (track->type || is_counter) cells[TYPE] = tc_text_cell(tables, tc_str_of(track->type ? track->type : "counter"));
  if (is_counter) {
    cells[UNIT] = tc_pooled_cell(track->unit);
    cells[DESCRIPTION] = tc_pooled_cell(track->description);
    cells[COUNTER_CELLS] = cells[MACHINE];
    tc_tables_add_row(tables, TC_TABLE_counter_track, cells, COUNTER_CELLS + 1);
  }
  size_t shared_cells = is_counter ? COUNTER_CELLS : TRACK_CELLS;
  if (track->thread != TC_NONE) {
    add_to_subset(tables, is_counter ? TC_TABLE_thread_counter_track : TC_TABLE_thread_track, cells, shared_cells,
                  track->thread);
  } else if (track->process != TC_NONE) {
    add_to_subset(tables, is_counter ? TC_TABLE_process_counter_track : TC_TABLE_process_track, cells, shared_cells,
                  track->process);
  } else if (track->hardware == TC_CPU) {
    add_to_subset(tables, is_counter ? TC_TABLE_cpu_counter_track : TC_TABLE_cpu_track, cells, shared_cells,
                  track->hardware_number);
  } else if (track->hardware == TC_GPU) {
    add_to_subset(tables, is_counter ? TC_TABLE_gpu_counter_track : TC_TABLE_gpu_track, cells, shared_cells,
                  track->hardware_number);
  }
}

static void write_row(tc_track_rows *self, uint32_t id) {
  tc_tables *tables = self->tables;
  track_row row = self->rows.items[id];
  int64_t cells[MAX_CELLS] = {id, TC_NULL, tc_text_cell(tables, TC_STR("slice")), TC_NULL, TC_NULL, TC_NULL};
  cells[MACHINE] = machine_of(self->trace, row);
  const tc_track *track = row.kind == FOR_TRACK ? &self->trace->tracks.items[row.subject] : NULL;
  if (track) {
    write_track(self, track, cells);
  } else if (row.kind == FOR_THREAD) {
    cells[TYPE] = tc_text_cell(tables, TC_STR("thread_execution"));
    add_to_subset(tables, TC_TABLE_thread_track, cells, TRACK_CELLS, row.subject);
  } else {
    cells[NAME] = tc_pooled_cell(row.name);
    if (row.subject != TC_NONE) add_to_subset(tables, TC_TABLE_process_track, cells, TRACK_CELLS, row.subject);
  }
  TC_ADD_ROW(tables, track, cells[NAME], cells[TYPE], cells[PARENT_ID], cells[MACHINE]);
}

void tc_track_rows_write(tc_track_rows *self) {
  place_waiting_samples(self);
  for (uint32_t index = 0; index < self->trace->tracks.count; index++) {
    const tc_track *track = &self->trace->tracks.items[index];
    if (track->is_described && track->kind >= TC_TRACK_CHILD && !track->is_broken) row_of_track(self, index);
  }
  // Writing a row may add its parent to the end.
  for (uint32_t id = 0; id < self->rows.count && !tc_failed(self->trace->ctx); id++) write_row(self, id);
}
