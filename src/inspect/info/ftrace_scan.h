// Counts the kernel events of a Perfetto trace, and what the kernel lost.
#pragma once

#include "input/kernel/bundle.h"
#include "inspect/info/event_times.h"
#include "wire/schema.h"

enum { TC_CACHED_EVENT_KINDS = 1024 };

// Set the first two members and zero the rest.
typedef struct {
  tc_event_times *times;
  tc_summary *summary;
  tc_schema *schema;
  uint32_t tally_by_number[TC_CACHED_EVENT_KINDS];
  tc_map described_tallies;
  int64_t started_ns;
  tc_ftrace_stats stats;
  // The first times wait, since the packet that says when tracing started may follow their bundles.
  TC_VEC(tc_time) held;
  // Of the current bundle.
  uint32_t clock;
  tc_compact_sched compact;
} tc_ftrace_scan;

void tc_ftrace_scan_bundle(tc_ftrace_scan *scan, uint32_t sequence_id, tc_str bytes);
// A conversion drops the kernel's events from before tracing started, so they do not count towards the time.
void tc_ftrace_scan_started(tc_ftrace_scan *scan, int64_t ns);
void tc_ftrace_scan_finish(tc_ftrace_scan *scan);
