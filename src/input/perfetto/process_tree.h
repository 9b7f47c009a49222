// Applies a ProcessTree: the kernel's list of processes and threads.
#pragma once

#include "timeline/threads.h"

void tc_resolve_process_tree(tc_tracker *tracker, tc_str process_tree);
