// Writes the selected profiles, each as an output file whose message is {name, profile}.
#pragma once

#include "profile/output/locations.h"

typedef struct tc_profile_files tc_profile_files;

// Once the profiles are selected, and all symbols and mappings are known. The writer appends to the job's output.
tc_profile_files *tc_profile_files_create(tc_profiles *profiles, const tc_frame_naming *naming,
                                          tc_profile_writer *writer);
tc_step tc_profile_files_step(tc_profile_files *files);
