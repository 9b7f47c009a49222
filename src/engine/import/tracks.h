// Gives tracks their ids as events first use them, and in the end writes the tables of tracks.
#pragma once

#include "engine/import/writer.h"

tc_track_rows *tc_track_rows_create(tc_trace *trace, tc_tables *tables);

// These give 0 when out of memory. `name` is the cell of the slice's.
uint32_t tc_track_of_slice(tc_track_rows *rows, const tc_slice *slice, int64_t name);
// NULL for a track that awaits its process. The cell of that row of `counter` is then set in the end.
int64_t tc_track_of_counter(tc_track_rows *rows, uint32_t track, uint32_t counter_row);

void tc_track_rows_write(tc_track_rows *rows);
