// Gives frames their final names, from symbols, mappings, the demangler and ART's tags, and writes each as a location
// the first time that a file uses it.
#pragma once

#include "profile/pprof.h"
#include "profile/reader.h"

// Leaf first. They last until the next stack is asked for.
typedef struct {
  const uint32_t *ids;
  uint32_t depth;
} tc_location_list;

typedef struct tc_locations tc_locations;

// Once the trace has been read.
tc_locations *tc_locations_create(tc_profile_reader *reader, tc_pprof *pprof, bool has_annotations);
void tc_locations_start_file(tc_locations *locations, uint32_t pid);
tc_location_list tc_locations_of_stack(tc_locations *locations, uint32_t stack);
tc_location_list tc_locations_of_node(tc_locations *locations, const tc_table *tree, uint32_t node);
