// Applies the records that describe threads and processes: descriptors, names and bare ids.
#pragma once

#include "input/records.h"
#include "timeline/threads.h"

void tc_interpret_description(tc_tracker *tracker, const tc_record *record);

// After the first replay: ties the trace's tracks to their threads and processes.
void tc_settle_identities(tc_tracker *tracker);
