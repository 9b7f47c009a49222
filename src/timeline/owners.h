// Finds the thread or process that an id stood for at some time, once the trace has its identities. The first call
// makes an index, at two entries of a map for each thread and process.
#pragma once

#include "timeline/trace.h"

// These give TC_NONE for an id that the system lane has never mentioned.
uint32_t tc_process_at(tc_trace *trace, int32_t pid, int64_t ts_ns);
uint32_t tc_thread_at(tc_trace *trace, int64_t tid, int64_t ts_ns);
