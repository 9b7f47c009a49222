// Turns scheduling and CPU frequency into slices and counters, for viewers that cannot read kernel events.
#pragma once

#include "input/kernel/interpreter.h"

// Takes any kernel event but a marker. Only in a replay after the first.
void tc_resolve_cpu_event(tc_kernel *kernel, const tc_kernel_event *event);
