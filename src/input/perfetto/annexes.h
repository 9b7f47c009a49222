// Decodes the packets that add to track events without being events: extension descriptors, translations, symbols,
// metadata and the parts of memory dumps.
#pragma once

#include "input/perfetto/kinds.h"

void tc_annex_decode(const tc_payload_context *at);
