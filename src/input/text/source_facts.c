#include "input/text/source_facts.h"

#include "base/json_value.h"

tc_source_fact tc_source_fact_of(tc_str key) {
  if (tc_str_equals(key, TC_STR("baseTimeNanoseconds"))) return TC_BASE_TIME;
  return tc_str_equals(key, TC_STR("distributedInfo")) ? TC_JOB_INFO : TC_NO_FACT;
}

void tc_source_fact_add(tc_origins *origins, tc_source_fact fact, const tc_text_item *part) {
  int64_t number;
  if (fact == TC_BASE_TIME && tc_str_to_int(tc_json_unquote(part->text), &number)) {
    tc_clock_offsets *clocks = &TC_VEC_LAST(&origins->all).clocks;
    clocks->is_known[TC_REALTIME] = true;
    clocks->offset_ns[TC_REALTIME] = tc_wrapping_sub(0, number);
  } else if (fact == TC_JOB_INFO && tc_str_equals(part->key, TC_STR("rank")) && tc_str_to_int(part->child, &number)) {
    TC_VEC_LAST(&origins->sources).rank = number;
  }
}
