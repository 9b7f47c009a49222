// A systrace file: a header, and the kernel events.
#include "output/systrace/lines.h"
#include "timeline/consumer.h"

static void *create(const tc_write_setup *setup) {
  static const tc_anomaly NOT_KERNEL = {"not_systrace", "track events, which only JSON can hold, left out"};
  tc_trace *trace = setup->trace;
  tc_count_many(trace->ctx, &NOT_KERNEL, trace->unstored_events);
  if (!trace->has_kernel_events)
    tc_warn(trace->ctx, "the trace has no kernel events, so its systrace is only a header");
  return tc_systrace_writer_create(trace, setup->out, false);
}

static bool write_header(void *self, uint32_t index) {
  (void)index;
  tc_systrace_write_header(self);
  return false;
}

static bool plan_lines(void *self, tc_replay_plan *plan) {
  plan->lane = TC_LANE_SYSTEM;
  plan->sink = tc_systrace_sink(self);
  return true;
}

const tc_writer tc_writer_systrace = {false, create, (const tc_part[]){{write_header}, {.plan = plan_lines}, {0}}};
