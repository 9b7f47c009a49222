// The tables of stacks, frames and functions that all threads of a Firefox profile share. It keeps a key for each row.
#pragma once

#include "output/firefox/document.h"

typedef struct {
  // The last two may be empty.
  tc_str name, file, library;
  // 0 if unknown.
  uint32_t line;
  // How many functions it is inlined into.
  uint32_t inline_depth;
  tc_firefox_category category;
} tc_firefox_frame;

typedef struct {
  tc_firefox_document *document;
  tc_column_table stacks, frames, functions, resources, sources;
  // Indexes plus 1. Each table has its own.
  tc_map stack_rows, frame_rows, function_rows, resource_rows, source_rows;
} tc_firefox_stacks;

void tc_firefox_stacks_open(tc_firefox_stacks *stacks, tc_firefox_document *document);
// These give an index. `caller` is a stack, or TC_NONE at the root.
uint32_t tc_firefox_add_frame(tc_firefox_stacks *stacks, const tc_firefox_frame *frame);
uint32_t tc_firefox_add_stack(tc_firefox_stacks *stacks, uint32_t caller, uint32_t frame);
void tc_firefox_stacks_close(tc_firefox_stacks *stacks);
