// Reads a trace of any format into tables: the tables are a consumer of the converter's driver.
// Feed it and step it, as a job is. It keeps all records in memory, and needs no clean-up: the context frees all.
#pragma once

#include "engine/tables/tables.h"

typedef struct tc_import tc_import;

// NULL when out of memory.
tc_import *tc_import_create(tc_ctx *ctx, bool keeps_ftrace_events);
// No bytes end the input.
void tc_import_feed(tc_import *import, tc_str bytes);
// TC_STEP_BUSY, TC_STEP_NEED_INPUT or TC_STEP_DONE; anything, if the context has failed.
tc_step tc_import_step(tc_import *import);
// Once it is done.
tc_tables *tc_import_tables(const tc_import *import);
