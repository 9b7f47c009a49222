// A Perfetto trace made from the timeline: descriptors, ftrace bundles and track events. It appends whole packets. A
// cut is always clipped to its span. It cannot be measured, and so not truncated.
#pragma once

#include "timeline/consumer.h"

extern const tc_consumer tc_pftrace_file;
