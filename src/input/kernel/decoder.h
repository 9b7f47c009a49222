// Decodes bundles of kernel events, and the packets that say how they were recorded.
#pragma once

#include "input/perfetto/sequences.h"
#include "timeline/trace.h"

typedef struct tc_ftrace_decoder tc_ftrace_decoder;

tc_ftrace_decoder *tc_ftrace_decoder_create(tc_trace *trace, tc_clocks *clocks);
void tc_ftrace_decode_bundle(tc_ftrace_decoder *decoder, const tc_sequence *sequence, tc_str bundle);
void tc_ftrace_decode_stats(tc_ftrace_decoder *decoder, tc_str ftrace_stats);
void tc_ftrace_decoder_finish(tc_ftrace_decoder *decoder);
