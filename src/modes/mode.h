// A mode is one thing that a job can do, such as "json". Each file NAME.c of converter/ and tools/ defines
// tc_mode_NAME, and the build lists them. A mode needs no clean-up: the context frees all.
#pragma once

#include "input/unwrap/input.h"
#include "job/env.h"

typedef struct {
  const char *name;
  // Takes its options. May return NULL only if the job has failed.
  void *(*create)(tc_env *env);
  // What it returns after the job has failed does not matter.
  tc_step (*step)(void *self);
} tc_mode;

// The modes of this build, ending with NULL.
extern const tc_mode *const tc_modes[];
