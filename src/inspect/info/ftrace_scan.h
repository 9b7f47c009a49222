// Counts the kernel events of a Perfetto trace, and what the kernel lost.
#pragma once

#include "inspect/info/timeline.h"

typedef struct tc_ftrace_scan tc_ftrace_scan;

tc_ftrace_scan *tc_ftrace_scan_create(tc_timeline *timeline);
void tc_ftrace_scan_bundle(tc_ftrace_scan *scan, uint32_t sequence_id, tc_str bundle);
void tc_ftrace_scan_stats(tc_ftrace_scan *scan, tc_str ftrace_stats);
// A conversion drops the kernel's events from before tracing started, so they do not count towards the time.
void tc_ftrace_scan_started(tc_ftrace_scan *scan, int64_t ns);
void tc_ftrace_scan_finish(tc_ftrace_scan *scan);
