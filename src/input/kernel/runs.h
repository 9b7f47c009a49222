// Turns switches into slices: one for each time that a thread runs on a CPU.
#pragma once

#include "timeline/trackers.h"

void tc_derive_run(tc_trackers *trackers, const tc_kernel_event *event);
