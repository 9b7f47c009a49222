// Decodes what the rest of a system trace says about threads, processes and the kernel.
#pragma once

#include "input/perfetto/sequences.h"
#include "timeline/trace.h"

// Ignores a payload that says nothing of them.
void tc_system_decode(tc_trace *trace, tc_clocks *clocks, const tc_payload *payload, tc_time time);
