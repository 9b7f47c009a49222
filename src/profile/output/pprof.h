// Writes pprof files with protobuf-c. Concatenated messages merge, so each string, function, location and sample
// leaves as a Profile of its own when it is first needed, and no file is ever held whole.
#pragma once

#include "profile/output/writer.h"

tc_profile_writer *tc_pprof_create(const tc_stacks *stacks, tc_buf *out);
