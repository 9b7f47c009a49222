#include "input/kernel/derive.h"

#include "input/kernel/hardware.h"
#include "input/kernel/runs.h"

// Returns whether the event gave something that is wanted.
static bool derive(tc_trackers *trackers, const tc_kernel_event *event) {
  if (event->kind == TC_KERNEL_OTHER) return tc_derive_hardware_sample(trackers, event);
  if (event->kind != TC_KERNEL_SWITCH || !(trackers->wants.derived & TC_DERIVE_RUNS)) return false;
  tc_derive_run(trackers, event);
  return true;
}

void tc_derive(tc_trackers *trackers, const tc_kernel_event *event, bool is_marker) {
  if (is_marker || derive(trackers, event)) return;
  if (trackers->wants.underived) tc_count(trackers->trace->ctx, trackers->wants.underived);
}
