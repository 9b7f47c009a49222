// Takes the items of a trace in time order, and follows what is alive. While a piece is open it also writes them: first
// the state at the piece's start, then each item, and last an end for each slice that is still open.
#pragma once

#include "packets/cut/writer.h"

// Set the first three members and zero the rest.
typedef struct {
  tc_divider *divider;
  tc_item_writer *writer;
  // The selection leaves out some threads, or some kinds of kernel event.
  bool chooses_scheduling;

  bool is_open;
  // Counts from 1.
  uint32_t number;
  // The end is INT64_MAX if it is not known yet.
  int64_t start_ns, end_ns;
  // The events and the slices that it shows, without the values at its start.
  uint64_t event_count;
  // No less than the ends of its open slices will take.
  size_t end_bytes;
  tc_map flow_owners;
  tc_buf content;
} tc_piece;

// Opens the next piece. Write the constants, and then its state.
void tc_piece_open(tc_piece *piece, int64_t start_ns, int64_t end_ns);
void tc_piece_write_state(tc_piece *piece);
void tc_piece_take(tc_piece *piece, tc_item *item);
// Slices stay open if the trace has no later event.
void tc_piece_close(tc_piece *piece, int64_t end_ns);
