// A Trace Event JSON file: the events, the names of threads and processes, metadata, and the kernel events.
#pragma once

#include "timeline/consumer.h"

// The first has the kernel events as text. The portable one has slices and counters in their place.
extern const tc_consumer tc_json_file, tc_portable_json_file;
