// Goes through the sources of an input: the file itself, or each trace of an archive. It reads the manifest, and lets a
// damaged member cost only itself.
#pragma once

#include "input/unwrap/input.h"
#include "job/env.h"
#include "timeline/origins/origins.h"

typedef struct {
  void *self;
  // The input is open, and the source has been added to the origins.
  void (*start)(void *self);
  // Until it returns TC_STEP_DONE.
  tc_step (*step)(void *self);
  // The source has turned out to be unreadable, and gets no further step. It may be NULL.
  void (*abandon)(void *self);
} tc_source_reader;

typedef struct tc_sources tc_sources;

// Before the input is opened. It also takes the options that place the origins.
tc_sources *tc_sources_create(tc_env *env, tc_origins *origins, tc_source_reader reader);
tc_step tc_sources_step(tc_sources *self);
