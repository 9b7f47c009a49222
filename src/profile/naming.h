// Gathers what frames are named from: the trace's own symbols and mappings, and then the host's maps and binaries.
#pragma once

#include "profile/profiles.h"
#include "profile/symbols/deobfuscation.h"
#include "profile/symbols/proguard.h"
#include "profile/symbols/symbolizer.h"

typedef struct {
  tc_symbol_lines symbols;
  tc_deobfuscation *deobfuscation;
  bool has_annotations;
  tc_proguard *maps;
  bool has_read_maps;
  // NULL unless the host has binaries.
  tc_symbolizer *symbolizer;
} tc_frame_naming;

// Makes the reader of the job's profiles, and has it fill `naming`, which must be zeroed. Takes the options
// annotations, proguardMaps and symbolize.
tc_profiles *tc_frame_naming_start(tc_frame_naming *naming, tc_env *env, const tc_profile_filter *filter);
// Once the trace has been read. TC_STEP_DONE when all names are known.
tc_step tc_frame_naming_step(tc_frame_naming *naming);
