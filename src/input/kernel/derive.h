// Works out the slices and samples that kernel events stand for, other than those of markers.
#pragma once

#include "timeline/trackers.h"

// Call it with each kernel event, just before the sink gets that, but only if the consumer's `derived` is not 0.
void tc_derive(tc_trackers *trackers, const tc_kernel_event *event, bool is_marker);
