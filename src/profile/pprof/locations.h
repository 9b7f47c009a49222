// Gives frames their final names, from symbols, mappings, the demangler and ART's tags, and writes each as a location
// the first time that a file uses it.
#pragma once

#include "profile/pprof/writer.h"
#include "profile/profiles.h"
#include "profile/symbols/deobfuscation.h"

// Leaf first. They last until the next stack is asked for.
typedef struct {
  const uint32_t *ids;
  uint32_t depth;
} tc_location_list;

typedef struct tc_locations tc_locations;

// What frames are named from.
typedef struct {
  tc_symbol_lines symbols;
  tc_deobfuscation *deobfuscation;
  bool has_annotations;
} tc_frame_naming;

// Once the trace has been read.
tc_locations *tc_locations_create(tc_profiles *profiles, const tc_frame_naming *naming, tc_pprof *pprof);
void tc_locations_start_file(tc_locations *locations, uint32_t pid);
tc_location_list tc_locations_of_stack(tc_locations *locations, uint32_t stack);
tc_location_list tc_locations_of_node(tc_locations *locations, const tc_table *tree, uint32_t node);
