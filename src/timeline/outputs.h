// The outputs, by what they can hold. A set of them is their sum.
#pragma once

typedef enum {
  // It leaves out nothing that its user would miss, so nothing is counted for it.
  TC_OUTPUT_ANY = 0,
  TC_OUTPUT_JSON = 1,
  TC_OUTPUT_SYSTRACE = 2,
  TC_OUTPUT_SQL = 4,
  TC_OUTPUT_PPROF = 8,
} tc_output;
