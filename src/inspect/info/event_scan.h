// Counts the TrackEvents of a Perfetto trace, by kind and by category.
#pragma once

#include "input/perfetto/sequences.h"
#include "inspect/info/event_times.h"

enum { TC_TRACK_EVENT_TYPES = 8, TC_PHASES = 128 };

// It uses the `extra` of sequences, and the `memo` of their interned categories.
typedef struct {
  tc_event_times *times;
  uint32_t tally_by_phase[TC_PHASES];
} tc_event_scan;

// `time` is the packet's.
void tc_event_scan_add(tc_event_scan *scan, tc_sequence *sequence, const tc_packet *packet, tc_str event, tc_time time);
// Old traces give times as deltas from the one in a ThreadDescriptor.
void tc_event_scan_thread(tc_event_scan *scan, tc_sequence *sequence, tc_str thread_descriptor);

// What a phase of the Trace Event format means, such as "slice_begin" for B.
tc_str tc_phase_kind(uint8_t phase);
