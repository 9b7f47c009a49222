#include "job/findings.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const SEVERITY_NAMES[] = {[TC_LOSS] = "loss", [TC_CAVEAT] = "caveat", [TC_NOTE] = "note"};

// Returns how many bytes it has written.
static size_t put_subject(const tc_ctx *ctx, tc_finding *finding, const char *subject, bool has_others) {
  if (!ctx->names_subjects || !subject) return 0;
  snprintf(finding->text, sizeof finding->text / 2, "%s%s: ", subject, has_others ? " and other files" : "");
  return strlen(finding->text);
}

bool tc_next_finding(const tc_ctx *ctx, tc_finding *finding) {
  if (finding->next < ctx->warning_count) {
    finding->anomaly = ctx->warning_kinds[finding->next];
    size_t at = put_subject(ctx, finding, ctx->warning_subjects[finding->next], false);
    snprintf(finding->text + at, sizeof finding->text - at, "%s", ctx->warnings[finding->next++]);
    return true;
  }
  while (finding->next < ctx->warning_count + ctx->count_kinds) {
    const tc_anomaly_count *tally = &ctx->counts[finding->next++ - ctx->warning_count];
    if (tally->count == tally->told) continue;
    finding->anomaly = tally->anomaly;
    size_t at = put_subject(ctx, finding, tally->subject, tally->has_other_subjects);
    snprintf(finding->text + at, sizeof finding->text - at, "%s: %" PRIu64, tally->anomaly->text,
             tally->count - tally->told);
    return true;
  }
  return false;
}

// A report has this list only if it has a note.
static cJSON *notes_of(cJSON *report) {
  cJSON *notes = cJSON_GetObjectItemCaseSensitive(report, "notes");
  return notes ? notes : cJSON_AddArrayToObject(report, "notes");
}

void tc_report_findings(const tc_ctx *ctx, cJSON *report) {
  cJSON *warnings = cJSON_AddArrayToObject(report, "warnings");
  cJSON *counters = cJSON_AddObjectToObject(report, "counters");
  cJSON *findings = cJSON_AddArrayToObject(report, "findings");
  for (size_t kind = 0; kind < ctx->count_kinds; kind++) {
    cJSON_AddNumberToObject(counters, ctx->counts[kind].anomaly->name, (double)ctx->counts[kind].count);
  }
  for (tc_finding finding = {0}; tc_next_finding(ctx, &finding);) {
    tc_severity severity = finding.anomaly->severity;
    cJSON_AddItemToArray(severity == TC_NOTE ? notes_of(report) : warnings, cJSON_CreateString(finding.text));
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "counter", finding.anomaly->name);
    cJSON_AddStringToObject(item, "severity", SEVERITY_NAMES[severity]);
    cJSON_AddStringToObject(item, "text", finding.text);
    cJSON_AddItemToArray(findings, item);
  }
}
