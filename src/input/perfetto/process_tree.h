// Applies a ProcessTree: the kernel's list of processes and threads.
#pragma once

#include "timeline/trackers.h"

void tc_interpret_process_tree(tc_trackers *trackers, int64_t ts_ns, tc_str process_tree);
