// Reads the line and inline records of a Breakpad symbol file. The file streams past twice: for the records that cover
// an address, and then for the names that those refer to, which come before them.
#pragma once

#include "profile/symbols/debug_info/source_map.h"
#include "profile/symbols/host_file.h"

// Set the first two members and zero the rest.
typedef struct {
  tc_source_map *map;
  tc_host_file *file;

  // The number of the current function, or 0 if it covers no address.
  uint32_t function;
  // How often a record has covered a place.
  uint64_t visits;
  tc_map file_by_id;
  bool reads_names;
  uint32_t found_names;
} tc_breakpad;

// TC_STEP_DONE once the map is complete.
tc_step tc_breakpad_step(tc_breakpad *breakpad);
