// Resolves the records of JSON and systrace input.
#pragma once

#include "input/kernel/interpreter.h"
#include "timeline/flows.h"

// Takes a TC_RECORD_TEXT_LINE.
void tc_resolve_text_line(tc_kernel *kernel, const tc_record *record);

typedef struct tc_json_resolver tc_json_resolver;

// One for each replay of the events lane.
tc_json_resolver *tc_json_resolver_create(tc_slices *slices, tc_flows *flows);
void tc_json_resolver_destroy(tc_json_resolver *resolver);
// Resolves the events that are held back: those of the latest time.
void tc_json_resolver_flush(tc_json_resolver *resolver);
// Takes a TC_RECORD_JSON_EVENT.
void tc_resolve_json_event(tc_json_resolver *resolver, const tc_record *record);
