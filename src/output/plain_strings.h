// Remembers which of the trace's pooled strings need no escaping, so that each is scanned once. A zeroed one is empty.
#pragma once

#include "timeline/trace.h"

typedef TC_VEC(bool) tc_plain_strings;

bool tc_plain_strings_learn(tc_plain_strings *plain, const tc_trace *trace, uint32_t id);

// False also for text that is not pooled.
TC_INLINE bool tc_is_plain_string(tc_plain_strings *plain, const tc_trace *trace, uint32_t id) {
  return TC_LIKELY(id < plain->count) ? plain->items[id] : tc_plain_strings_learn(plain, trace, id);
}
