// The Firefox Profiler's processed profile format: slices and instants as markers, counters, and CPU samples.
// Call order: create; start; add the samples, in time order; let the driver run the parts.
// It keeps the distinct names and stacks, and a little for each thread and track. The rest waits in a store.
#pragma once

#include "output/firefox/stacks.h"

typedef struct tc_firefox tc_firefox;

tc_firefox *tc_firefox_create(const tc_consumer_setup *setup);
// Times in the file count from `start_ns`, and the profiler shows nothing after `end_ns`.
void tc_firefox_start(tc_firefox *file, int64_t start_ns, int64_t end_ns);
tc_firefox_stacks *tc_firefox_stacks_of(tc_firefox *file);
// `sampler` is a constant that names the kind of sample.
void tc_firefox_add_sample(tc_firefox *file, const tc_place *place, const char *sampler, int64_t ts_ns, uint32_t stack);

// For a consumer whose state is a tc_firefox.
extern const tc_part tc_firefox_parts[];
