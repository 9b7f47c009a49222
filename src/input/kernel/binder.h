// Turns binder's events into slices among each thread's markers, and links those of the sender and the receiver.
// A call is "binder transaction" on the client, until the reply reaches it, and "binder reply" on the server, until
// that replies. A one-way call is an instant on each. It keeps the open calls, and a bounded number that are on their
// way.
#pragma once

#include "timeline/trackers.h"

// False for any other event, and for one whose call began before the trace.
bool tc_derive_binder(tc_trackers *trackers, const tc_kernel_event *event);
// Call it after each marker, once the trackers have a `binder`.
void tc_binder_follow_marker(tc_trackers *trackers, const tc_kernel_event *event);
void tc_binder_free(tc_trackers *trackers);
