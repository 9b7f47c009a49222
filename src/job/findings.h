// The part of a report that tells of damage, loss and whatever else a job has counted.
#pragma once

#include <cJSON.h>

#include "base/context.h"

// One line for the user: a sentence that was told, or else what was counted and how often.
typedef struct {
  const tc_anomaly *anomaly;
  char text[TC_MAX_MESSAGE_BYTES];
  size_t next;
} tc_finding;

// Moves `finding`, which starts zeroed, to the next one. False after the last.
bool tc_next_finding(const tc_ctx *ctx, tc_finding *finding);

// Adds "warnings", "counters" and "findings" to a report, and adds to its "notes". docs/api.md describes them.
void tc_report_findings(const tc_ctx *ctx, cJSON *report);
