// The args of an event: opaque, self-contained bytes.
#pragma once

#include "base/buffer.h"

// Appends args that stand for an object which is JSON text already.
void tc_args_from_json(tc_buf *args, tc_str json_object);
