// One pass over a trace that fills a summary. Nothing is stored, sorted or resolved, which makes it faster than a
// conversion. Each step function returns TC_STEP_DONE when the summary is complete.
#pragma once

#include "inspect/info/summary.h"
#include "job/env.h"

typedef struct tc_packet_scan tc_packet_scan;

// It adds "profiles" to the report.
tc_packet_scan *tc_packet_scan_create(tc_env *env, tc_summary *summary);
tc_step tc_packet_scan_step(tc_packet_scan *scan);

typedef struct tc_text_scan tc_text_scan;

// For JSON and systrace.
tc_text_scan *tc_text_scan_create(tc_env *env, tc_summary *summary);
tc_step tc_text_scan_step(tc_text_scan *scan);
