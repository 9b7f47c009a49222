// Fills the table `stats`: what the recorder says of itself, and what the import met.
#pragma once

#include "engine/tables/tables.h"

// Set `tables` and zero the rest.
typedef struct {
  tc_tables *tables;
  tc_map row_by_key;
} tc_stat_rows;

// Later figures replace earlier ones.
void tc_stat_rows_read_trace_stats(tc_stat_rows *stats, tc_str trace_stats);
void tc_stat_rows_read_ftrace_stats(tc_stat_rows *stats, tc_str ftrace_stats);
// Adds the context's anomalies and warnings.
void tc_stat_rows_finish(tc_stat_rows *stats);
