// Gives the uuids of tracks, and writes each one's descriptor, after those of its ancestors, the first time.
// No other packet may be open during a call.
#pragma once

#include "output/pftrace/packets.h"
#include "timeline/trace.h"

typedef struct {
  const tc_trace *trace;
  // NULL in a rehearsal, when nothing is written.
  tc_packet_writer *packets;
  tc_map is_described;
  uint32_t extra_tracks;
} tc_descriptors;

// The first two give 0, which is the parent of global tracks, for TC_NONE.
uint64_t tc_describe_process(tc_descriptors *self, uint32_t process);
uint64_t tc_describe_thread(tc_descriptors *self, uint32_t thread);
uint64_t tc_describe_track(tc_descriptors *self, uint32_t track);
uint64_t tc_describe_cpu(tc_descriptors *self, uint32_t cpu);
// The track above that one, or 0.
uint64_t tc_describe_parent(tc_descriptors *self, uint32_t track);
// The counter of a thread's own time.
uint64_t tc_describe_thread_time(tc_descriptors *self, uint32_t thread);

// A new track that the timeline does not have. Returns its number, from 1.
uint32_t tc_describe_extra(tc_descriptors *self, uint64_t parent_uuid, tc_str name);
uint64_t tc_extra_uuid(uint32_t number);
