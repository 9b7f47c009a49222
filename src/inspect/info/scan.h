// One pass over a trace that fills a summary. Nothing is stored, sorted or resolved, which makes it faster than a
// conversion. A function that returns a step gives TC_STEP_DONE when the summary is complete.
#pragma once

#include "input/perfetto/sequences.h"
#include "inspect/info/summary.h"
#include "job/env.h"

typedef struct tc_packet_scan tc_packet_scan;

// For Perfetto traces, whose packets the caller reads. `sequence` is NULL for a compressed or ignored packet.
tc_packet_scan *tc_packet_scan_create(tc_summary *summary, tc_sequences *sequences);
void tc_packet_scan_add(tc_packet_scan *scan, const tc_packet *packet, tc_sequence *sequence, tc_time time);
tc_step tc_packet_scan_finish(tc_packet_scan *scan);

typedef struct tc_text_scan tc_text_scan;

// For JSON and systrace.
tc_text_scan *tc_text_scan_create(tc_env *env, tc_summary *summary, tc_origins *origins);
tc_step tc_text_scan_step(tc_text_scan *scan);
