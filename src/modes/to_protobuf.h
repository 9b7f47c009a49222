// What the modes pftrace and split share. A Perfetto trace is copied or cut packet by packet, so that what we do not
// understand survives. Any other goes through the timeline, and then through the cutter if it is to be split.
#pragma once

#include "packets/cut/cutter.h"

// Takes the options compress and memory, and those of a selection. These have the form of a mode's functions.
void *tc_to_protobuf_create(tc_env *env, tc_split split);
tc_step tc_to_protobuf_step(void *state);
