// Links the slices of each flow. Most flows never end, so a table of the open ones would grow with the trace. Instead
// their points go through a store, ordered by id, and are linked after the last event.
#pragma once

#include "timeline/slices.h"

typedef enum {
  // Remembers the slice, unless the id is known.
  TC_FLOW_OUT,
  // Links, and remembers this slice instead. It does nothing for an unknown id.
  TC_FLOW_IN_OUT,
  TC_FLOW_IN,
  // Links, and remembers this slice, also for an unknown id.
  TC_FLOW_STEP,
  // Links, and forgets the id.
  TC_FLOW_TERMINATE,
} tc_flow_action;

// What one event says about one flow.
typedef struct {
  tc_flow_action action;
  uint64_t id;
  // The flow has a name and a category of its own, which tell it apart together with its id. The arrows of any other
  // flow go by those of the slice that they start from.
  bool is_named;
  tc_text name, category;
  // As for an arrow.
  bool is_in_verbatim;
} tc_flow_point;

typedef struct tc_flows tc_flows;

tc_flows *tc_flows_create(tc_trace *trace, const tc_sink *sink);
void tc_flows_destroy(tc_flows *flows);

// `slice` may be NULL, for an event that was dropped.
void tc_flows_add(tc_flows *flows, const tc_flow_point *point, const tc_slice *slice);
// Holds a named point until the next slice starts on the stack.
void tc_flows_defer(tc_flows *flows, const tc_flow_point *point, const tc_stack *stack);
// Call it with each slice that starts, and the key of its stack.
void tc_flows_meet(tc_flows *flows, uint64_t stack_key, uint64_t stack_subkey, const tc_slice *slice);

// After the last event: handles one more point. False when there are none left.
bool tc_flows_link_one(tc_flows *flows);
