// Writes the name and the fields of a kernel event. It works out how once for each kind of event.
#pragma once

#include "output/systrace/line.h"
#include "timeline/trace.h"

typedef struct tc_event_plan tc_event_plan;

typedef struct {
  tc_trace *trace;
  tc_map plan_by_number;
  TC_VEC(tc_event_plan *) plans;
  // A cache of the map, by the low bits of the number.
  const tc_event_plan *recent_plans[1024];
  tc_arena labels;
} tc_field_writer;

void tc_write_fields(tc_field_writer *writer, tc_line *line, const tc_kernel_event *event);
