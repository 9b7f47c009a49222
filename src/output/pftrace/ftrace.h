// Writes kernel events as ftrace bundles. It holds up to one small bundle for each CPU.
#pragma once

#include "output/pftrace/packets.h"
#include "timeline/trace.h"

typedef struct tc_ftrace_writer tc_ftrace_writer;

tc_ftrace_writer *tc_ftrace_writer_create(const tc_trace *trace, tc_packet_writer *packets);
// Writes what must precede the events, and gives the sink for them.
tc_sink tc_ftrace_writer_start(tc_ftrace_writer *writer);
// Call it for each CPU after the replay.
void tc_ftrace_writer_flush(tc_ftrace_writer *writer, uint32_t cpu);
