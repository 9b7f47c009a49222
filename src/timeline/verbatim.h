// The times inside the verbatim texts that events carry. A result is the text itself, or else replaces the contents of
// `room`. An empty text stays empty.
#pragma once

#include "base/buffer.h"

// A JSON event with its `ts` and `dur` inside the span. If they had to change, it has lost its thread times.
tc_str tc_verbatim_clip_json(tc_buf *room, tc_str event, int64_t from_ns, int64_t to_ns);

// The seconds in a kernel line, without the colon that follows them. Empty if it is no event.
tc_str tc_verbatim_line_time(tc_str line);
// The line at another time, with as many decimals as it had.
tc_str tc_verbatim_move_line(tc_buf *room, tc_str line, int64_t ts_ns);
