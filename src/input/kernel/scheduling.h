// Turns the scheduler's events into the states of threads.
#pragma once

#include "timeline/trackers.h"

// False for an event that says nothing of them.
bool tc_derive_states(tc_trackers *trackers, const tc_kernel_event *event);
