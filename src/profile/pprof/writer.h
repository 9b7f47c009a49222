// Writes pprof files with protobuf-c. Concatenated messages merge, so each string, function, location and sample
// leaves as a Profile of its own when it is first needed, and no file is ever held whole.
#pragma once

#include "profile/stacks.h"

// Its members but `number` are strings of the catalog.
typedef struct {
  uint32_t name;
  uint32_t system_name;
  uint32_t file;
  uint32_t number;
} tc_pprof_line;

typedef struct tc_pprof tc_pprof;

tc_pprof *tc_pprof_create(const tc_stacks *stacks, tc_buf *out);
// Starts a file. `sample_types` is "NAME/UNIT" items, joined by commas.
void tc_pprof_start(tc_pprof *pprof, const char *sample_types);
// Locations are numbered from 1 in each file. `mapping` may be 0, and the lines are innermost first.
void tc_pprof_add_location(tc_pprof *pprof, uint32_t mapping, const tc_pprof_line *lines, uint32_t count);
// Locations are leaf first, and there is a value for each sample type.
void tc_pprof_add_sample(tc_pprof *pprof, const uint32_t *locations, uint32_t depth, const uint64_t *values);
