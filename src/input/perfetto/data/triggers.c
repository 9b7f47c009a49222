// What made a recording start, stop or take a snapshot: an instant of the whole trace.
#include "input/perfetto/data/data.h"

// Its args are in the trackers'.
static void add_trigger(tc_trackers *trackers, int64_t ts_ns, tc_str name) {
  static const tc_track_pattern TRIGGERS = {"Trace Triggers", "triggers", NULL, TC_OF_TRACE, TC_TRACK_CHILD};
  uint32_t track = tc_pattern_track(trackers->trace, &TRIGGERS, TC_STR(""), 0);
  if (track == TC_NONE) return;
  tc_slice slice = {.start.ts_ns = ts_ns,
                    .place = tc_track_place(trackers->trace, track),
                    .row = TC_ON_TRACE,
                    .name = {name.size ? name : TC_STR("trigger"), 0},
                    .category = {TC_STR("trigger"), 0},
                    .args = tc_buf_view(&trackers->args)};
  tc_slices_instant(&trackers->slices, NULL, &slice);
}

void tc_interpret_trigger(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  tc_str producer = tc_find_field(message, PB_Trigger_producer_name).bytes;
  trackers->args.size = 0;
  if (producer.size) tc_args_add_text(&trackers->args, TC_STR("producer_name"), producer);
  add_trigger(trackers, ts_ns, tc_find_field(message, PB_Trigger_trigger_name).bytes);
}

void tc_interpret_chrome_trigger(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  tc_field hash = tc_find_field(message, PB_ChromeTrigger_trigger_name_hash);
  trackers->args.size = 0;
  if (hash.number) tc_args_add_uint(&trackers->args, TC_STR("trigger_name_hash"), hash.value);
  add_trigger(trackers, ts_ns, tc_find_field(message, PB_ChromeTrigger_trigger_name).bytes);
}
