// Reads the text of `perf script` as the Perfetto trace that has the same samples, so that nothing after it need know
// the difference. It keeps one line, and the distinct stacks, frames and threads.
#pragma once

#include "input/unwrap/input.h"

// As tc_input_open, but such text then has the format TC_FORMAT_PERFETTO.
tc_input_state tc_input_open_perf_script(tc_input *input);
