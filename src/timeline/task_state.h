// The state that a task leaves the CPU in, as the kernel's letters.
#pragma once

#include "base/str.h"

enum { TC_MAX_TASK_STATE_BYTES = 3 };

// `kernel_version` is major * 1000 + minor. Returns the end of the text.
uint8_t *tc_print_task_state(uint8_t *at, uint16_t state, uint32_t kernel_version);
