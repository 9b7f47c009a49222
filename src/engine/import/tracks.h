// Gives tracks their ids as events first use them, and in the end writes the tables of tracks.
#pragma once

#include "engine/import/writer.h"

typedef enum { TC_CPU_FREQUENCY, TC_CPU_IDLE, TC_GPU_FREQUENCY } tc_hardware_counter;

tc_track_rows *tc_track_rows_create(tc_trace *trace, tc_tables *tables);

// These give 0 when out of memory. `name` is the cell of the slice's.
uint32_t tc_track_of_slice(tc_track_rows *rows, const tc_slice *slice, int64_t name);
uint32_t tc_track_of_sample(tc_track_rows *rows, const tc_sample *sample);
uint32_t tc_track_of_hardware(tc_track_rows *rows, tc_hardware_counter counter, uint32_t unit_id);

void tc_track_rows_write(tc_track_rows *rows);
