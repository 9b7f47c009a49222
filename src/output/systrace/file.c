#include "output/systrace/file.h"

#include "output/systrace/lines.h"

static const tc_anomaly NO_KERNEL_EVENTS = {"no_kernel_events", "traces without kernel events", TC_CAVEAT};

static void *create(const tc_consumer_setup *setup) {
  static const tc_anomaly NOT_KERNEL = {"not_systrace", "track events, which only JSON can hold, left out", TC_CAVEAT};
  tc_trace *trace = setup->trace;
  tc_count_many(trace->ctx, &NOT_KERNEL, trace->unstored_events);
  if (!trace->has_kernel_events)
    tc_tell(trace->ctx, &NO_KERNEL_EVENTS, "the trace has no kernel events, so its systrace is only a header");
  return tc_systrace_writer_create(trace, setup->out, false);
}

static bool write_header(void *self, uint32_t index) {
  (void)index;
  tc_systrace_write_header(self);
  return false;
}

static bool plan_lines(void *self, tc_replay_plan *plan) {
  plan->lane = TC_LANE_SYSTEM;
  plan->sink = tc_systrace_sink(self, plan->tasks);
  plan->wants.driver_markers = true;
  return true;
}

static const tc_part PARTS[] = {{write_header}, {.plan = plan_lines}, {0}};

const tc_consumer tc_systrace_file = {.needs_identities = true, create, PARTS, TC_OUTPUT_SYSTRACE};
