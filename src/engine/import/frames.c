#include "engine/import/frames.h"

#include "base/numbers.h"
#include "engine/import/arg_cells.h"

// An expected frame has the columns of an actual one, up to the layer's name.
#define COLUMN(name) TC_COLUMN_##name##_OF_actual_frame_timeline_slice

// In the order of the columns.
static const char *const KEYS[] = {"Display frame token",
                                   "Surface frame token",
                                   "Layer name",
                                   "Present type",
                                   "On time finish",
                                   "GPU composition",
                                   "Jank type",
                                   "Jank severity type",
                                   "Prediction type",
                                   "Jank tag",
                                   NULL};

void tc_frame_rows_add(tc_table_writer *writer, const tc_slice *slice, uint32_t slice_row) {
  tc_tables *tables = writer->tables;
  const char *type = writer->trace->tracks.items[slice->place.track].type;
  bool is_actual = type && !strcmp(type, TC_ACTUAL_FRAMES_TYPE);
  if (!is_actual && !(type && !strcmp(type, TC_EXPECTED_FRAMES_TYPE))) return;
  int64_t cells[TC_MAX_COLUMNS] = {[COLUMN(id)] = slice_row, [COLUMN(upid)] = slice->place.process};
  tc_cells_of_args(writer, slice->args, KEYS, cells + COLUMN(display_frame_token));
  tc_table_id table = is_actual ? TC_TABLE_actual_frame_timeline_slice : TC_TABLE_expected_frame_timeline_slice;
  tc_tables_add_row(tables, table, cells, tables->all[table].column_count);

  // Queries find a frame by its token, as its name.
  int64_t token = cells[COLUMN(surface_frame_token)];
  uint8_t room[TC_NUMBER_ROOM],
      *end = tc_print_int(room, token == TC_NULL ? cells[COLUMN(display_frame_token)] : token);
  TC_SET_CELL(tables, slice, name, slice_row, tc_text_cell(tables, tc_str_between(room, end)));
}

static void copy_columns(tc_tables *tables, tc_table *frames) {
  const tc_table *slices = &tables->all[TC_TABLE_slice];
  for (uint32_t row = 0; row < frames->row_count; row++) {
    uint32_t slice = (uint32_t)tc_column_get(&frames->columns[COLUMN(id)], row);
    for (int column = COLUMN(ts); column <= COLUMN(arg_set_id); column++)
      tc_column_set(tables->ctx, &frames->columns[column], row, tc_column_get(&slices->columns[column], slice));
  }
}

void tc_frame_rows_finish(tc_tables *tables) {
  copy_columns(tables, &tables->all[TC_TABLE_actual_frame_timeline_slice]);
  copy_columns(tables, &tables->all[TC_TABLE_expected_frame_timeline_slice]);
}
