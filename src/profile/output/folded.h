// Writes folded stacks, as flame graph tools read them: a line "root;caller;leaf VALUE" for each stack.
#pragma once

#include "job/options.h"
#include "profile/output/writer.h"

// Takes the option value, which says which of a profile's values to write.
tc_profile_writer *tc_folded_create(const tc_stacks *stacks, tc_buf *out, tc_options *options);
