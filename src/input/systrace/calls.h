// The calls that the function_graph tracer prints, as slices on their threads.
#pragma once

#include "timeline/trackers.h"

// Takes an event that came as a line of text. Returns whether it was the start or the end of a call.
bool tc_interpret_call(tc_trackers *trackers, const tc_kernel_event *event);
