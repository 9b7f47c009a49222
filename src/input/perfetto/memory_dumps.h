// Gathers the records of one time into a memory dump, and gives an event for each of its processes. It keeps one dump.
#pragma once

#include "timeline/trace.h"

typedef struct tc_memory_dumps tc_memory_dumps;

tc_memory_dumps *tc_memory_dumps_create(tc_trace *trace, const tc_sink *sink);
void tc_memory_dumps_destroy(tc_memory_dumps *dumps);

// Takes a TC_RECORD_MEMORY_SNAPSHOT, _TOTALS or _MAPS.
void tc_memory_dumps_add(tc_memory_dumps *dumps, const tc_record *record);
// Gives the dump that has been gathered, if any.
void tc_memory_dumps_flush(tc_memory_dumps *dumps);
