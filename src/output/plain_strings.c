#include "output/plain_strings.h"

#include "base/json_text.h"

bool tc_plain_strings_learn(tc_plain_strings *plain, const tc_trace *trace, uint32_t id) {
  while (plain->count <= id) {
    tc_str text = tc_trace_string(trace, plain->count);
    if (!TC_VEC_PUSH(trace->ctx, plain, text.size && tc_json_plain_length(text) == text.size)) return false;
  }
  return plain->items[id];
}
