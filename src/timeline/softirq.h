// The kernel's names for its soft interrupts, by vector.
#pragma once

#include "base/str.h"

static const tc_str TC_SOFTIRQ_NAMES[] = {TC_STR_INIT("HI"),      TC_STR_INIT("TIMER"), TC_STR_INIT("NET_TX"),
                                          TC_STR_INIT("NET_RX"),  TC_STR_INIT("BLOCK"), TC_STR_INIT("BLOCK_IOPOLL"),
                                          TC_STR_INIT("TASKLET"), TC_STR_INIT("SCHED"), TC_STR_INIT("HRTIMER"),
                                          TC_STR_INIT("RCU")};
