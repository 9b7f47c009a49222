// Fills heap_profile_allocation from heapprofd's dumps.
#pragma once

#include "engine/import/writer.h"
#include "input/perfetto/sequences.h"

typedef struct tc_heap_rows tc_heap_rows;

// NULL when out of memory.
tc_heap_rows *tc_heap_rows_create(tc_table_writer *writer, tc_clocks *clocks);
// Takes every packet, in file order.
void tc_heap_rows_read(tc_heap_rows *heap, const tc_packet *packet);
// Once the processes are known. Returns whether there is more to write.
bool tc_heap_rows_write_some(tc_heap_rows *heap);
