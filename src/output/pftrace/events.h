// Writes slices, instants and samples as track events. An event must say at its begin which flows it takes part in and
// which track it lies on, so each lane is replayed twice: a rehearsal learns those, and keeps them in a store.
// Call order: rehearse, start, finish; and again for another lane.
#pragma once

#include "output/pftrace/descriptors.h"

typedef struct tc_event_writer tc_event_writer;

// `descriptors` must outlive it.
tc_event_writer *tc_event_writer_create(tc_trace *trace, tc_descriptors *descriptors);

// These two give the sinks of the two replays.
tc_sink tc_event_writer_rehearse(tc_event_writer *writer);
tc_sink tc_event_writer_start(tc_event_writer *writer);
void tc_event_writer_finish(tc_event_writer *writer);
