// Stands between a replay and a writer, and passes what a selection keeps. A slice that overlaps the span of time is
// kept, and so is the last sample of each counter from before it. They keep their times unless the cut clips.
#pragma once

#include "timeline/consumer.h"
#include "timeline/cut/clip.h"
#include "timeline/cut/foresight.h"
#include "timeline/cut/held.h"
#include "timeline/cut/selection.h"

typedef struct {
  const tc_trace *trace;
  const tc_selection *selection;
  // Whether marker lines are treated as the slices and counters that they stand for, or only by their own time.
  bool follows_markers;
  // Of all replays so far, without what is outside time or only held over.
  uint64_t passed_count;

  // The last plan was made a rehearsal. Make the same plan again, and attach the filter again.
  bool is_rehearsing;

  tc_sink next;
  tc_foresight foresight;
  bool has_foresight;
  tc_clip clip;
  tc_held samples, lines;
  // For each stack of markers: how many kept slices are open, and how many have begun after the span.
  tc_map open_markers, late_markers;
} tc_filter;

// Puts the filter in front of the plan's sink, or first makes the plan a rehearsal: see `is_rehearsing`.
void tc_filter_attach(tc_filter *filter, tc_replay_plan *plan);

// kernel_filter.c
void tc_filter_kernel_event(void *self, const tc_kernel_event *event);
void tc_filter_release_lines(tc_filter *filter);
