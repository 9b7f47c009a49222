// Writes the entries of process trees that give threads and processes the names which they have in the whole trace.
#pragma once

#include "packets/cut/outline.h"

// Set `outline` and zero the rest.
typedef struct {
  const tc_outline *outline;
  uint32_t piece;
  // By record: the last piece that has named it.
  uint32_t *thread_pieces, *process_pieces;
} tc_names;

// Appends all selected processes that are alive at the start of a new piece.
void tc_names_start(tc_names *names, uint32_t piece, int64_t start_ns, tc_buf *tree);
static inline bool tc_names_have(const tc_names *names, uint32_t thread) {
  return names->thread_pieces[thread] == names->piece;
}
// Appends a thread, and its process if the piece lacks that or if `is_again`.
void tc_names_add(tc_names *names, uint32_t thread, bool is_again, tc_buf *tree);
