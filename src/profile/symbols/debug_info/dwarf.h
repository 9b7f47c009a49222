// Reads functions, inlined calls, files and lines from the DWARF (versions 2 to 5) of an ELF file.
// Only the units that cover an address are read. Names are then fetched in their order in the file.
#pragma once

#include "profile/symbols/debug_info/source_map.h"
#include "profile/symbols/host_file.h"

typedef struct tc_dwarf tc_dwarf;

tc_dwarf *tc_dwarf_create(tc_source_map *map, tc_host_file *file, uint64_t file_size);
// TC_STEP_DONE once the map is complete. Damage costs only the unit that has it, and is the map's problem.
tc_step tc_dwarf_step(tc_dwarf *dwarf);
