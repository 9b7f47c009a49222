// Works out the slices, samples and thread states that kernel events stand for, other than those of markers.
// Nothing here may add or change a thread, since every replay must number them alike.
#pragma once

#include "timeline/trackers.h"

// Call it with each kernel event, just before the sink gets that, but only if the consumer's `derived` is not 0.
void tc_derive(tc_trackers *trackers, const tc_kernel_event *event, bool is_marker);
// After the last record of any lane.
void tc_derive_finish(tc_trackers *trackers);
// Takes a marker's end. Derived slices that are still open inside the marker end with it.
void tc_end_marker(tc_trackers *trackers, tc_stack *stack, int64_t ts_ns);
