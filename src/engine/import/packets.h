// Reads what only the tables need from a Perfetto trace's packets: metadata, the recorder's figures,
// profiles, and the times of data that has no table but counts for the trace's bounds.
#pragma once

#include "engine/import/stats.h"
#include "engine/import/writer.h"
#include "input/decoder.h"

typedef struct tc_packet_rows tc_packet_rows;

// NULL when out of memory.
tc_packet_rows *tc_packet_rows_create(tc_table_writer *writer, tc_stat_rows *stats);
tc_packet_watcher tc_packet_rows_watcher(tc_packet_rows *rows);
// After the replays. Returns whether there is more to write.
bool tc_packet_rows_write_some(tc_packet_rows *rows);
