// One line of ftrace text, as the kernel, atrace and trace-cmd print it:
//   COMM-TID [(TGID)] [CPU] [FLAGS] SECONDS: [EVENT:] BODY
// or as the kernel's function_graph tracer does, with the options funcgraph-abstime and funcgraph-proc:
//   SECONDS | CPU) COMM-TID | [FLAGS |] [DURATION |] CALL
#pragma once

#include "base/words.h"

typedef struct {
  // "<...>" where the kernel did not know it.
  tc_str comm;
  int32_t tid;
  // -1 if absent or unknown.
  int32_t tgid;
  uint32_t cpu;
  // May be empty.
  tc_str flags;
  int64_t ts_ns;
  // Empty in the function tracer's lines. Always "tracing_mark_write" for a marker, which old kernels call "0" and
  // trace-cmd "print".
  tc_str event;
  tc_str body;
} tc_ftrace_line;

// `text` has no line end. False if it is no event.
TC_MUST_CHECK bool tc_ftrace_line_parse(tc_str text, tc_ftrace_line *line);
// What the body of a funcgraph event has after its duration: "name() {", "name();" or "}".
tc_str tc_ftrace_graph_call(tc_str body);
