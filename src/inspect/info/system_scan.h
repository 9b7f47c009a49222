// Finds the device, the processes and the recorder's losses in the packets of a Perfetto trace.
#pragma once

#include "input/perfetto/packets.h"
#include "inspect/info/summary.h"

// Ignores the kinds of payload that say nothing of the device or of processes.
void tc_system_scan(tc_summary *summary, const tc_payload *payload);
// Its figures are running totals, so only the last TraceStats of a trace should be passed.
void tc_system_scan_losses(tc_ctx *ctx, tc_str trace_stats);
