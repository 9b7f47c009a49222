// Moves sched_switch and sched_waking events into the compact columns of their bundle. A reader rebuilds a compact
// event's emitter from the CPU's last switch, so this follows what a reader will take to be running on each CPU, and
// leaves alone any event that would not come back as it was.
#pragma once

#include "base/buffer.h"
#include "input/perfetto/packets.h"

typedef struct tc_compactor tc_compactor;

tc_compactor *tc_compactor_create(tc_ctx *ctx);

// Readers drop the switches from before tracing had started on all CPUs, and a packet anywhere in the file may say when
// that was; a later bundle may also go back in time. Show each packet here first, as far ahead of its rewriting as can
// be afforded.
void tc_compactor_preview(tc_compactor *compactor, const tc_packet *packet);

// Packets come in file order. Returns the smaller packet, which lasts until the next call, or else an empty string.
tc_str tc_compactor_rewrite(tc_compactor *compactor, const tc_packet *packet, uint64_t *moved_events);
