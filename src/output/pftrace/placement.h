// Chooses a track for each slice, so that the slices of every track nest: an end in protobuf closes whatever is
// innermost. A slice lies on the track of its thread, process or row if it fits there. If it does not, and if it is
// paired by a cookie, it borrows an extra track, which is used again afterwards. It keeps only the open slices.
// Slices need handles that rise.
#pragma once

#include "output/pftrace/descriptors.h"

typedef struct tc_placement tc_placement;

typedef struct {
  uint64_t uuid;
  // The thread whose own clocks the track may show, or TC_NONE.
  uint32_t thread;
} tc_seat;

// Takes the ends of complete slices, each when time reaches it.
typedef void tc_end_taker(void *self, tc_seat seat, const tc_moment *end);

// `take_end` may be NULL. NULL when out of memory.
tc_placement *tc_placement_create(tc_descriptors *descriptors, tc_end_taker *take_end, void *self);
void tc_placement_destroy(tc_placement *placement);

// Gives out the ends that lie before this time. The functions below do so themselves.
void tc_placement_advance(tc_placement *placement, int64_t ts_ns);

tc_seat tc_place_instant(tc_placement *placement, const tc_slice *slice);
tc_seat tc_place_complete(tc_placement *placement, const tc_slice *slice, const tc_slice_end *end);

// Whether a slice with a begin and an end nests with the others shows only at its end, in `does_cross`. So they must
// all be placed twice, and the second time that is known from the start.
tc_seat tc_place_begin(tc_placement *placement, const tc_slice *slice, bool does_cross);
tc_seat tc_place_end(tc_placement *placement, const tc_slice *slice, const tc_slice_end *end, bool *does_cross);
