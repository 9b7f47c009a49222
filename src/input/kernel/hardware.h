// The kernel events that set a counter of a CPU or GPU, such as its frequency.
#pragma once

#include "timeline/trackers.h"

// Gives the sink the event's sample. False if it has none.
bool tc_derive_hardware_sample(tc_trackers *trackers, const tc_kernel_event *event);
// False for any other event.
TC_MUST_CHECK bool tc_hardware_meaning(const tc_kernel_event *event, tc_kernel_meaning *meaning);
