// Which of a trace's profiles to write, by the options kind, pid, heap, timestamps, viewerTime and viewerTimeIsStart.
#pragma once

#include "job/options.h"
#include "profile/catalog.h"

typedef struct {
  tc_profile_filter filter;
  const char *heap;
  // Exact times of dumps; NULL for all.
  const cJSON *timestamps;
  // What a viewer sent for a dump: its time, or on newer pages the start of its interval.
  bool has_viewer_time;
  int64_t viewer_ns;
  bool may_be_start;
} tc_profile_selection;

tc_profile_selection tc_profile_selection_take(tc_options *options);
bool tc_profile_selection_matches(const tc_profile_selection *selection, const tc_catalog *catalog,
                                  const tc_profile *profile);
// Marks the profiles. If there is none it fails the job, saying what the trace holds.
void tc_profile_selection_apply(const tc_profile_selection *selection, tc_catalog *catalog);
