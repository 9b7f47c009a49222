// Some cuts must know at a slice's begin what only its end can tell: whether it is too short, or is over before the
// span. A rehearsal of the replay learns that, and keeps one bit for each slice and for each marker line of one.
#pragma once

#include "timeline/consumer.h"
#include "timeline/cut/held.h"

typedef struct {
  const tc_selection *selection;
  // Begins, and lines that open or close a slice, are numbered in the order of the replay.
  uint32_t next_number;
  TC_VEC(uint8_t) is_left_out;
  tc_held open_lines;
} tc_foresight;

// Forgets what was learnt, and makes the plan a rehearsal that learns anew.
void tc_foresight_rehearse(tc_foresight *foresight, tc_ctx *ctx, const tc_selection *selection, tc_replay_plan *plan);
// After that rehearsal, and before the real replay.
void tc_foresight_rewind(tc_foresight *foresight);

// Call it with each begin of the real replay, and each kernel event that opens or closes a slice.
static inline bool tc_foresight_leaves_out_next(tc_foresight *foresight) {
  uint32_t number = foresight->next_number++;
  return number / 8 < foresight->is_left_out.count && foresight->is_left_out.items[number / 8] >> number % 8 & 1;
}

static inline bool tc_is_edge_of_slice(const tc_kernel_event *event) {
  return event->meaning && (event->meaning->role == TC_OPENS || event->meaning->role == TC_CLOSES);
}
