// Decodes the packets that add to track events without being events: extension descriptors, translations, symbols,
// metadata and the parts of memory dumps.
#pragma once

#include "input/perfetto/sequences.h"
#include "timeline/trace.h"

// Ignores a payload of another kind.
void tc_annex_decode(tc_trace *trace, const tc_payload *payload, tc_time time);
