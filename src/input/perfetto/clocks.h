// Converts times to the trace clock, by the snapshots read so far. It keeps each pair of clocks that a snapshot
// links, and one entry for each change of their offset.
#pragma once

#include "timeline/origins/origins.h"

typedef enum {
  // In the trace clock.
  TC_TIME_KNOWN,
  // In nanoseconds of a clock that has no route to the trace clock yet.
  TC_TIME_UNROUTED,
  // A raw timestamp of a clock that no snapshot has described yet.
  TC_TIME_UNREAD,
} tc_time_state;

typedef struct {
  int64_t ns;
  uint32_t clock;
  tc_time_state state;
} tc_time;

// Such a time is valid only on its sequence.
enum { TC_FIRST_PRIVATE_CLOCK = 64, TC_LAST_PRIVATE_CLOCK = 127 };

// Times from `first_ns` to `last_ns` of one clock all have this offset to the trace clock, until the next snapshot.
typedef struct {
  int64_t first_ns, last_ns, offset_ns;
} tc_clock_shift;

#define TC_NO_SHIFT ((tc_clock_shift){.first_ns = 1})

typedef struct tc_clocks tc_clocks;

tc_clocks *tc_clocks_create(tc_ctx *ctx);

// Each machine has its own clocks, and its own trace clock. Handles and snapshots are this machine's from now on.
// Returns its index, which counts the machines from 0 in order of arrival. At first it is the one with the id 0.
uint32_t tc_clocks_enter_machine(tc_clocks *clocks, uint32_t machine_id);
void tc_clocks_add_remote_sync(tc_clocks *clocks, tc_str remote_clock_sync);
// At the end of the input: fills in what the origin knows of its machine's clocks.
void tc_clocks_describe(tc_clocks *clocks, tc_origin *origin);

// A handle for the calls below; 0 when out of memory. `sequence_id` matters for private clocks only.
uint32_t tc_clocks_find(tc_clocks *clocks, uint32_t clock_id, uint32_t sequence_id);

void tc_clocks_add_snapshot(tc_clocks *clocks, tc_str clock_snapshot, uint32_t sequence_id);
// A snapshot of just two clocks.
void tc_clocks_link(tc_clocks *clocks, uint32_t clock, int64_t ns, uint32_t other_clock, int64_t other_ns);

// Takes a timestamp as a packet gives it: scaled, and added to the last one on an incremental clock.
tc_time tc_clocks_read(tc_clocks *clocks, uint32_t clock, uint64_t timestamp);
// Takes nanoseconds.
tc_time tc_clocks_convert(tc_clocks *clocks, uint32_t clock, int64_t ns);
// The same. For a known time it also sets `shift`.
tc_time tc_clocks_find_shift(tc_clocks *clocks, uint32_t clock, int64_t ns, tc_clock_shift *shift);
// Tries again, at the end of the input. Unread times must be retried once each, in file order.
tc_time tc_clocks_retry(tc_clocks *clocks, tc_time time);

static inline tc_time tc_known_time(int64_t ns) { return (tc_time){.ns = ns}; }

// For many times of one clock. `shift` starts as TC_NO_SHIFT, and spares most of them the walk along the route.
TC_INLINE tc_time tc_clocks_convert_next(tc_clocks *clocks, uint32_t clock, int64_t ns, tc_clock_shift *shift) {
  if (TC_LIKELY(ns >= shift->first_ns && ns <= shift->last_ns))
    return tc_known_time(tc_wrapping_add(ns, shift->offset_ns));
  return tc_clocks_find_shift(clocks, clock, ns, shift);
}
