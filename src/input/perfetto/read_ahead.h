// Lets helpers inflate the compressed packets that lie ahead in the input, while earlier packets are being read.
#pragma once

#include "input/unwrap/input.h"
#include "job/env.h"

extern const tc_task_kind tc_task_inflate;

enum { TC_MAX_PACKETS_AHEAD = 8 };

// Set `env` and zero the rest.
typedef struct {
  tc_env *env;
  // Offsets in the input: how far it has been searched, and where the packets start that have been handed out.
  uint64_t searched;
  uint64_t posted[TC_MAX_PACKETS_AHEAD];
  uint32_t oldest, count;
  // The file's next packet is with a helper; and that helper's result has come.
  bool is_waiting, has_result;
} tc_read_ahead;

// Call it before each packet of the file. Returns whether the step must end first: because it has posted a task, or,
// with TC_STEP_NEED_RESULT, because it `is_waiting`.
bool tc_read_ahead_pauses(tc_read_ahead *self);
// Moves the awaited packets into `bytes`. False if there are none, or if the helper failed to inflate them.
bool tc_read_ahead_take(tc_read_ahead *self, tc_buf *bytes);
