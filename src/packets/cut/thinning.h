// Thins the bundles of a long trace to the few kernel events that say who its threads are, and when it starts and ends.
#pragma once

#include "input/perfetto/packets.h"

typedef struct tc_thinning tc_thinning;

tc_thinning *tc_thinning_create(tc_ctx *ctx);
// Packets come in file order. The result lasts until the next call.
tc_str tc_thinning_apply(tc_thinning *thinning, const tc_packet *packet);
// Whether the events of each bundle so far were in time order.
bool tc_thinning_saw_order(const tc_thinning *thinning);
