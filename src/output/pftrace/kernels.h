// Writes the kernel events of each machine. The main one is the host of the output. Any other gets a machine id, and a
// list of its processes under their real pids.
#pragma once

#include "output/pftrace/ftrace.h"

typedef struct tc_kernel_writers tc_kernel_writers;

tc_kernel_writers *tc_kernel_writers_create(tc_trace *trace, tc_packet_writer *host_packets);
// Writes what must precede the events, and gives the sink for them.
tc_sink tc_kernel_writers_start(tc_kernel_writers *self);
// Call it after the replay, with each number from 0 for as long as it returns true.
bool tc_kernel_writers_flush(tc_kernel_writers *self, uint32_t number);
