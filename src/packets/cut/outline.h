// The first reading of a trace, which learns what a cut must know in advance: its first event, its clocks and tracks,
// the final names of its threads and processes, and from those what the selection means. It runs the usual pipeline on
// a thinned copy of the packets, and keeps the packets themselves for the second reading.
#pragma once

#include "packets/cut/tracks.h"
#include "pipeline/driver.h"

// Finds the record that a tid or a pid stood for at some time.
typedef struct {
  tc_map map;
  // By record: from when on it stands for its id.
  int64_t *since_ns;
} tc_id_index;

typedef struct {
  tc_ctx *ctx;
  tc_trace *trace;
  // The packets, as records in file order.
  tc_store *packets;
  // All else is valid once the steps are done.
  tc_selection selection;
  tc_clocks *clocks;
  tc_tracks tracks;
  // No bundle's events go back in time.
  bool are_bundles_in_order;
  tc_id_index threads, processes;
  struct tc_outline_work *work;
} tc_outline;

// Reads `input` in place of the job's, and takes the options of a selection. `trace` is empty.
tc_outline *tc_outline_create(tc_env *env, tc_input *input, tc_trace *trace);
tc_step tc_outline_step(tc_outline *outline);

// TC_NONE if the id is unknown.
uint32_t tc_id_index_find(const tc_id_index *index, int64_t id, int64_t ts_ns);
// Whether the id stood for another record before this one.
static inline bool tc_id_was_reused(const tc_id_index *index, uint32_t record) {
  return index->since_ns[record] != TC_NO_TIME;
}

// INT64_MAX if it lasts to the end of the trace.
static inline int64_t tc_process_end_ns(const tc_process *process) {
  return process->end_ns == TC_NO_TIME ? process->replaced_ns : process->end_ns;
}

static inline const tc_thread *tc_outline_thread(const tc_outline *outline, uint32_t thread) {
  return &outline->trace->identities.threads.items[thread];
}
static inline const tc_process *tc_outline_process(const tc_outline *outline, uint32_t process) {
  return &outline->trace->identities.processes.items[process];
}
static inline uint32_t tc_outline_process_of(const tc_outline *outline, uint32_t thread) {
  return thread == TC_NONE ? TC_NONE : tc_outline_thread(outline, thread)->process;
}
