// The writer that a replay calls: it fills sched, ftrace_event, slice, android_logs, counter and flow.
#pragma once

#include "engine/import/writer.h"

// Its `self` is NULL when out of memory.
tc_sink tc_table_sink_create(tc_table_writer *writer, bool keeps_ftrace_events);
