// Applies the records that describe threads and processes: process trees, descriptors and names.
#pragma once

#include "timeline/threads.h"

void tc_resolve_description(tc_tracker *tracker, const tc_record *record);

// After the first replay: ties the trace's tracks to their threads and processes, and gives those their written ids.
void tc_settle_identities(tc_tracker *tracker);
