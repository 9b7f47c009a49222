// Reads the ProGuard and R8 maps that the option "proguardMaps" lists, as [{name, packageName?}], one class at a time.
// The host holds them as the list "maps". A line that is not understood fails the job, naming the file and the line.
#pragma once

#include "job/env.h"

typedef struct tc_proguard tc_proguard;

typedef enum {
  TC_PROGUARD_CLASS,
  TC_PROGUARD_END_OF_MAP,
  // Return `step`. It is TC_STEP_DONE after the last map.
  TC_PROGUARD_STEP,
} tc_proguard_event_kind;

// Its views last until the next event.
typedef struct {
  tc_proguard_event_kind kind;
  tc_step step;
  tc_str package;
  tc_str obfuscated_name;
  // An ObfuscatedClass.
  tc_str message;
} tc_proguard_event;

tc_proguard *tc_proguard_create(tc_env *env);
tc_proguard_event tc_proguard_next(tc_proguard *maps);
