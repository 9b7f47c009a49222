// For formats whose stacks are plain lists of functions: no addresses, mappings, inlining or labels. A sample's owner
// becomes two functions at the root. It keeps the functions and locations of one file.
#pragma once

#include "profile/output/writer.h"

// Strings of the catalog.
typedef struct {
  uint32_t name;
  uint32_t file;
} tc_function;

typedef TC_VEC(uint32_t) tc_function_list;

// A writer of such a format starts with this.
typedef struct {
  tc_profile_writer writer;
  const tc_stacks *stacks;
  tc_buf *out;
  // Of tc_function, numbered from 1.
  tc_pool all;
  // The functions of all locations, outermost first, and where those of each end.
  tc_function_list inlined, location_ends;
  tc_function_list stack;
  tc_buf text;
} tc_functions;

// Sets `add_location` in the writer.
tc_functions tc_functions_make(tc_profile_writer writer, const tc_stacks *stacks, tc_buf *out);
void tc_functions_start_file(tc_functions *functions);
// From root to leaf. It lasts until the next is asked for.
const tc_function_list *tc_functions_of(tc_functions *functions, const tc_profile_sample *sample);

static inline const tc_function *tc_functions_get(const tc_functions *functions, uint32_t number) {
  return (const tc_function *)tc_pool_get(&functions->all, number).data;
}

// The line's name, or for a frame that has none its place, such as "libfoo.so+0x1f40". It may lie in `scratch`.
tc_str tc_function_name(const tc_stacks *stacks, const tc_frame *frame, const tc_location_line *line, tc_buf *scratch);
