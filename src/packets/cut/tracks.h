// The track descriptors of a whole trace, so that each piece can have those that it uses. It keeps each distinct one.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/pool.h"
#include "input/perfetto/packets.h"

typedef struct {
  uint64_t parent_uuid;
  // Its own, or once `has_owner` its nearest ancestor's. 0 for none.
  int64_t pid, tid;
  bool has_owner;
  bool is_process, is_thread;
  // Its slices nest with those that its thread has without a track.
  bool shares_thread_stack;
  bool is_incremental;
  // It counts a thread's time or instructions, which only mean something as part of an event.
  bool is_thread_clock;
  // Of a counter, joined by commas: a string of `texts`.
  uint32_t categories;
  // Its descriptors, as strings of `descriptors`. `later` leads from each to the next.
  uint32_t first, last, count;
  // The number of the last piece that it was written to.
  uint32_t piece;
} tc_described_track;

// Set `ctx` and zero the rest.
typedef struct {
  tc_ctx *ctx;
  tc_map by_uuid, process_by_pid;
  TC_VEC(tc_described_track) all;
  // Each is fields of a packet: the descriptor, and the pid of its writer.
  tc_pool descriptors, texts;
  TC_VEC(uint32_t) later;
  tc_buf scratch;
} tc_tracks;

void tc_tracks_describe(tc_tracks *tracks, const tc_packet *packet, tc_str descriptor);
// Once all are described. NULL if the track is not.
tc_described_track *tc_tracks_find(tc_tracks *tracks, uint64_t uuid);
// The track that describes the process, or NULL.
tc_described_track *tc_tracks_of_process(tc_tracks *tracks, int64_t pid);

// Appends a packet's field `number` with a TrackDescriptor or a ThreadDescriptor that starts no running sums.
void tc_put_descriptor_without_sums(tc_buf *out, uint32_t number, tc_str descriptor);
