// What a format of profile files must do. Call order, for each file: start; locations and samples in any order, but a
// location before its first use; end_samples.
#pragma once

#include "profile/cpu_samples.h"

// One function at a location. Its members but `number` are strings of the catalog.
typedef struct {
  uint32_t name;
  uint32_t system_name;
  uint32_t file;
  uint32_t number;
} tc_location_line;

// Leaf first.
typedef struct {
  const uint32_t *ids;
  uint32_t depth;
} tc_location_list;

typedef struct {
  tc_location_list locations;
  // One for each sample type.
  const uint64_t *values;
  // NULL unless the profile combines several processes.
  const tc_sample_owner *owner;
} tc_profile_sample;

// The first member of the struct that holds a writer's state.
typedef struct tc_profile_writer tc_profile_writer;
struct tc_profile_writer {
  // Locations are numbered from 1 in each file. `frame` is NULL for a class, and the lines are innermost first.
  void (*add_location)(tc_profile_writer *self, const tc_frame *frame, const tc_location_line *lines, uint32_t count);
  // `sample_types` is "NAME/UNIT" items, joined by commas.
  void (*start)(tc_profile_writer *self, tc_str title, const char *sample_types);
  void (*add_sample)(tc_profile_writer *self, const tc_profile_sample *sample);
  // May be NULL. Returns whether it needs all the samples once more.
  bool (*end_samples)(tc_profile_writer *self);
  const char *extension;
};
