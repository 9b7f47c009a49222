// Writes speedscope's own JSON format, with a "sampled" profile for each of a file's values. It keeps the weights of
// one of those, and the file's functions.
#pragma once

#include "profile/output/writer.h"

tc_profile_writer *tc_speedscope_create(const tc_stacks *stacks, tc_buf *out);
