// The metrics trace_metadata and trace_stats. They read the tables directly, so no query can change them.
#pragma once

#include "engine/tables/tables.h"
#include "rpc.pb-c.h"

// `tables` and `args` may be NULL, which is the result's error. What the result points to lives in `ctx`.
void tc_metrics_compute(tc_ctx *ctx, const tc_tables *tables, const Tc__Rpc__MetricArgs *args,
                        Tc__Rpc__MetricResult *result);
