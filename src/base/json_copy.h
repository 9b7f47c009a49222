// Takes JSON that a trace has embedded in a string.
#pragma once

#include "base/buffer.h"

// Appends the one value that `text` spells, without white space, and with its strings in raw, valid UTF-8. Numbers
// keep their digits. If it is not valid JSON, or nests deeper than TC_MAX_NESTING, this appends nothing and is false.
TC_MUST_CHECK bool tc_json_copy(tc_buf *out, tc_str text);
