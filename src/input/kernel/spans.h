// Pairs of kernel events that are the begin and end of a slice: interrupts, work items and traced functions.
#pragma once

#include "timeline/trackers.h"

// False for any other event.
bool tc_derive_span(tc_trackers *trackers, const tc_kernel_event *event);
