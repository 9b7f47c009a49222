// The lines that `perf script` prints. A sample is a heading and then its frames, leaf first:
//   app 4242/4243 [001] 3541.269361:    3333333 cpu-clock:
//           113f spin+0x16 (/usr/bin/app)
#pragma once

#include "base/str.h"

typedef struct {
  tc_str comm;
  // Both are the one id if the line has no other, and 0 where perf prints -1.
  uint32_t pid, tid;
  int64_t ts_ns;
  // Empty if it was not printed.
  tc_str event;
  // A tracepoint's fields, or the one frame of a sample that has no call chain.
  tc_str rest;
} tc_perf_heading;

typedef struct {
  uint64_t address;
  // Each is empty if it is unknown.
  tc_str symbol, path;
} tc_perf_frame;

TC_MUST_CHECK bool tc_perf_heading_parse(tc_str line, tc_perf_heading *heading);
TC_MUST_CHECK bool tc_perf_frame_parse(tc_str line, tc_perf_frame *frame);
