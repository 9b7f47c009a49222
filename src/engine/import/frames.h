// Fills the two tables of the frame timeline, whose rows are slices with further columns.
#pragma once

#include "engine/import/writer.h"

// Call it with each slice on a track, once that has its row. It ignores those that are no frames.
void tc_frame_rows_add(tc_table_writer *writer, const tc_slice *slice, uint32_t slice_row);
// Once the slices are in order, and the frames' ids have followed them: copies their columns.
void tc_frame_rows_finish(tc_tables *tables);
