// Applies atrace markers: always to threads and processes and, if they are wanted, as slices and counters.
#pragma once

#include "timeline/trackers.h"

// Returns whether the event is a well-formed marker.
bool tc_interpret_marker(tc_trackers *trackers, const tc_kernel_event *event);
// Any other event stands alone.
tc_kernel_meaning tc_marker_meaning(const tc_ctx *ctx, const tc_kernel_event *event);
