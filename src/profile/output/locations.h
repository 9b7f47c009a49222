// Gives frames their final names, from symbols, mappings, the demangler and ART's tags, and writes each as a location
// the first time that a file uses it.
#pragma once

#include "profile/naming.h"
#include "profile/output/writer.h"

typedef struct tc_locations tc_locations;

// Once the trace has been read.
tc_locations *tc_locations_create(tc_profiles *profiles, const tc_frame_naming *naming, tc_profile_writer *writer);
void tc_locations_start_file(tc_locations *locations);
// Names depend on the process's package, so a process of another package gets locations of its own.
void tc_locations_set_process(tc_locations *locations, uint32_t pid);
// A list lasts until the next is asked for.
tc_location_list tc_locations_of_stack(tc_locations *locations, uint32_t stack);
tc_location_list tc_locations_of_node(tc_locations *locations, const tc_table *tree, uint32_t node);
