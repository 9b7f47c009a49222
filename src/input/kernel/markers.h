// Applies atrace markers: always to threads and processes and, if the replay asks for it, as slices and counters.
#pragma once

#include "input/kernel/interpreter.h"

// The groups of tc_trace_named_track that resolvers use.
enum { TC_GROUP_MARKER_NAME, TC_GROUP_MARKER_TRACK, TC_GROUP_CPU, TC_GROUP_JSON };

// Returns whether the event is a well-formed marker.
bool tc_resolve_marker(tc_kernel *kernel, const tc_kernel_event *event);
