// Mends one JSON value whose faults each have one meaning: backslashes and quotes that were not escaped, bare words, a
// missing value, and a comma before a closing bracket.
#pragma once

#include "base/buffer.h"

// Replaces `out` with the value that starts `text`, in a form that the scanner accepts. `closer` ends the list or
// object that the value is in. `size` says how much of `text` was read, also when the value cannot be mended.
TC_MUST_CHECK bool tc_json_repair(tc_buf *out, tc_str text, uint8_t closer, size_t *size);
