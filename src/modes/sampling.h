// Joins the profiles of a trace with its timeline, for the modes that need both. The timeline knows the threads, the
// cut, and the events that carry the samples of V8, Chrome's sampler and track events. CPU samples wait in a store.
// Call order: create; open; load; next, until it returns false.
#pragma once

#include "pipeline/driver.h"
#include "profile/naming.h"

typedef struct tc_sampling tc_sampling;

typedef struct {
  // With its ids, and a time in the trace's clock.
  tc_cpu_sample sample;
  tc_place place;
  // Whether the span and the processes of the cut have it.
  bool is_selected;
} tc_timed_sample;

// Makes a driver, with a watcher of its own, and so takes a driver's options but for truncation. The consumer's
// `create` must call tc_sampling_begin. Its parts are run only if the caller steps the driver after loading.
tc_sampling *tc_sampling_create(tc_env *env, tc_profiles *profiles, const tc_driver_setup *setup);
void tc_sampling_begin(tc_sampling *sampling, const tc_consumer_setup *setup);

// TC_STEP_DONE once the input's format is known. The text of `perf script` is an input here.
tc_step tc_sampling_open(tc_env *env);
// TC_STEP_DONE once all samples are known. The catalog is not finished yet.
tc_step tc_sampling_load(tc_sampling *sampling);
// In time order.
bool tc_sampling_next(tc_sampling *sampling, tc_timed_sample *next);

tc_driver *tc_sampling_driver(const tc_sampling *sampling);
// The rest are for after loading.
const tc_consumer_setup *tc_sampling_setup(const tc_sampling *sampling);
// Of the first event or sample, and no earlier than the cut.
int64_t tc_sampling_start_ns(const tc_sampling *sampling);
bool tc_sampling_selects_dump(const tc_sampling *sampling, const tc_profile *dump);
