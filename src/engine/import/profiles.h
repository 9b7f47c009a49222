// Fills the tables of profiles: heap_profile_allocation from heapprofd's dumps, perf_sample, and their stacks.
#pragma once

#include "engine/import/writer.h"
#include "input/perfetto/sequences.h"

typedef struct tc_profile_rows tc_profile_rows;

// NULL when out of memory.
tc_profile_rows *tc_profile_rows_create(tc_table_writer *writer, tc_clocks *clocks);
// Takes every packet, in file order.
void tc_profile_rows_read(tc_profile_rows *rows, const tc_packet *packet, tc_time time);
// Once the processes are known. Returns whether there is more to write.
bool tc_profile_rows_write_some(tc_profile_rows *rows);
