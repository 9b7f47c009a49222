// Decodes what the rest of a system trace says about threads, processes and the kernel.
#pragma once

#include "input/perfetto/kinds.h"

void tc_system_decode(const tc_payload_context *at);
