// The span and the activity of each origin that `info` scans, and their sum once the origins are placed.
#pragma once

#include "input/perfetto/packets.h"
#include "inspect/info/summary.h"
#include "timeline/origins/origins.h"

// Set the first two and zero the rest.
typedef struct {
  tc_summary *summary;
  tc_origins *origins;
  // By origin.
  TC_VEC(struct tc_origin_activity *) all;
  uint32_t current;
  // Whether an origin that has ended has kept its activity in full.
  bool has_full;
} tc_origin_spans;

// The summary's activity is this origin's from now on. It is added to the latest source if it is the next.
bool tc_origin_spans_enter(tc_origin_spans *self, uint32_t origin, uint32_t machine_id);
// Takes each packet of the current origin, for the name of its machine.
void tc_origin_spans_see(tc_origin_spans *self, const tc_packet *packet);
// Call it for each origin of a source that has been scanned, while that is the current one.
void tc_origin_spans_end(tc_origin_spans *self);
// Places the origins, and leaves the summary with the activity of all. If there are several, `info` gets "sources" and
// "machines".
void tc_origin_spans_finish(tc_origin_spans *self, cJSON *info);
