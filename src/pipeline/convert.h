// A whole conversion: loads the trace, learns its threads, measures the output if it must be truncated, and writes it.
#pragma once

#include "job/env.h"
#include "timeline/consumer.h"

typedef struct tc_conversion tc_conversion;

// Takes the options memory, truncate and maxSize, and those of a selection. It appends to `out`, which the caller
// must empty before the next step once it holds a chunk.
tc_conversion *tc_conversion_create(tc_env *env, const tc_writer *writer, tc_buf *out, bool is_portable);
tc_step tc_conversion_step(void *conversion);
