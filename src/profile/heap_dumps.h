// Reads heapprofd's dumps, whose samples are running totals, into what each dump changed. It keeps the samples of each
// sequence's open dump, and the newest totals of each series. A profile's content is its list of tc_change_run.
#pragma once

#include "profile/change_log.h"
#include "profile/stacks.h"

#define TC_ART_HEAP "com.android.art"

typedef struct tc_heap_dumps tc_heap_dumps;

tc_heap_dumps *tc_heap_dumps_create(tc_stacks *stacks, tc_clocks *clocks, tc_change_log *log);
// After each of these two, call tc_heap_dumps_work until it returns TC_STEP_DONE.
void tc_heap_dumps_add(tc_heap_dumps *dumps, const tc_sequence *sequence, tc_str profile_packet);
void tc_heap_dumps_end(tc_heap_dumps *dumps);
tc_step tc_heap_dumps_work(tc_heap_dumps *dumps);
