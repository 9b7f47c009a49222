// Interprets track events, in time order, into slices, instants, samples and the points of flows.
#pragma once

#include "input/records.h"
#include "timeline/trackers.h"

typedef struct {
  tc_trackers *trackers;
  // For each implicit track, the thread that it stands for by now.
  tc_map later_threads;
  // The ids of V8's profiles: the process that each belongs to, and what replaces it in others.
  tc_map profile_ids;
  uint32_t replaced_ids;
} tc_track_events;

// Takes a TC_RECORD_TRACK_EVENT.
void tc_interpret_track_event(tc_track_events *events, const tc_record *record);
void tc_track_events_free(tc_track_events *events);
