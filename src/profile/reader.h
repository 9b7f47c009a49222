// Reads a job's whole input for its profiles, and for the symbols and mappings that name their frames.
#pragma once

#include "profile/profiles.h"
#include "profile/symbols/deobfuscation.h"

typedef struct {
  tc_env *env;
  tc_packets *packets;
  tc_profiles *profiles;
  tc_symbol_lines symbols;
  tc_deobfuscation *deobfuscation;
  // Set this to resolve frames that no profile uses too, such as those of Chrome's samples and of track events.
  bool wants_every_frame;
  bool has_input_ended;
  uint64_t payload_bytes;
} tc_profile_reader;

// Without a filter, profiles are only listed.
tc_profile_reader *tc_profile_reader_create(tc_env *env, const tc_profile_filter *filter);
// TC_STEP_DONE once the catalog is finished.
tc_step tc_profile_reader_step(tc_profile_reader *reader);
