// The fields in the body of an ftrace line.
#pragma once

#include "base/buffer.h"

// The text after the next `key` in `rest`, up to `until` or else to the end, which is where `rest` is left.
// A comm may hold spaces, so it ends only at the following key. Without the key it is empty, and `rest` stays.
tc_str tc_ftrace_take_field(tc_str *rest, tc_str key, tc_str until);

// Appends the kernel's form of a scheduling event that trace-cmd has printed in its own. False for any other.
bool tc_ftrace_respell(tc_buf *out, tc_str event, tc_str body);
