// The kernel events that set a counter of a clock, a thermal zone, a process's memory and the like.
#pragma once

#include "timeline/trackers.h"

// Gives the sink the event's samples. False if it has none.
bool tc_derive_counter(tc_trackers *trackers, const tc_kernel_event *event);
