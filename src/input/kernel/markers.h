// Applies atrace markers: always to threads and processes and, if they are wanted, as slices and counters.
#pragma once

#include "timeline/trackers.h"

// All that a replay needs of an event, unless it wants the marker's slice or counter. The decoder works it out, so that
// the text is not parsed again in each replay.
typedef enum {
  // Call tc_interpret_marker.
  TC_MARKER_UNREAD,
  TC_NO_MARKER,
  TC_MARKER_BINDS_THREAD,
  TC_MARKER_NEEDS_PROCESS,
} tc_marker_effect;

// `event` needs only its number and its payload.
tc_marker_effect tc_marker_effect_of(const tc_kernel_event *event, int32_t *pid);

// A marker with a pid says which process its emitter is of. Returns the thread that the marker lies on.
TC_INLINE uint32_t tc_marker_bind(tc_tracker *tracker, uint32_t thread, int32_t pid) {
  const tc_thread *emitter = tc_tracker_thread(tracker, thread);
  if (!pid || (emitter->process != TC_NONE && tc_tracker_process(tracker, emitter->process)->pid == pid)) return thread;
  return tc_tracker_bind(tracker, emitter->tid, pid, false);
}

// Returns whether the event is a well-formed marker.
bool tc_interpret_marker(tc_trackers *trackers, const tc_kernel_event *event);
// Any other event stands alone.
tc_kernel_meaning tc_marker_meaning(tc_trackers *trackers, const tc_kernel_event *event);
