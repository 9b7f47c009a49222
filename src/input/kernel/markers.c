#include "input/kernel/markers.h"

#include "base/json_text.h"
#include "input/kernel/marker_parser.h"

static tc_text without_invalid_utf8(tc_kernel *kernel, tc_str text) {
  if (tc_json_plain_length(text) == text.size) return (tc_text){text, 0};
  kernel->scratch.size = 0;
  for (size_t length; text.size; text = tc_str_skip(text, TC_MAX(length, 1))) {
    length = tc_utf8_length(text);
    tc_buf_put(&kernel->scratch, tc_str_first(text, length));
  }
  return (tc_text){tc_buf_view(&kernel->scratch), 0};
}

static tc_slice slice_at(const tc_kernel_event *event, char phase, tc_place place, tc_text name) {
  return (tc_slice){
      .ts_ns = event->ts_ns, .phase = phase, .instant_scope = 't', .is_marker = true, .place = place, .name = name};
}

static void resolve_on_thread(tc_kernel *kernel, const tc_kernel_event *event, const tc_marker *marker,
                              uint32_t thread) {
  tc_stack *stack = tc_slices_stack(kernel->slices, TC_STACK_MARKERS, thread);
  if (!stack) return;
  if (marker->kind == 'E') {
    tc_slices_end(kernel->slices, stack, TC_STR(""), TC_STR(""), &(tc_slice_end){.ts_ns = event->ts_ns});
    return;
  }
  tc_slice slice =
      slice_at(event, marker->kind == 'B' ? 'X' : 'I', tc_place_of(kernel->trace, TC_NONE, thread, TC_NONE),
               without_invalid_utf8(kernel, marker->name));
  if (marker->kind == 'B') {
    tc_slices_begin(kernel->slices, stack, &slice);
  } else {
    tc_slices_instant(kernel->slices, stack, &slice);
  }
}

static void resolve_counter(tc_kernel *kernel, const tc_kernel_event *event, const tc_marker *marker,
                            uint32_t process) {
  tc_str name = without_invalid_utf8(kernel, marker->name).str;
  uint32_t track = tc_trace_named_track(kernel->trace, TC_GROUP_MARKER_NAME, TC_TRACK_COUNTER, process, name);
  if (track == TC_NONE || !kernel->sink.sample) return;
  tc_sample sample = {event->ts_ns, tc_place_of(kernel->trace, track, TC_NONE, process), true, marker->value,
                      (double)marker->value};
  kernel->sink.sample(kernel->sink.self, &sample);
}

static void resolve_on_track(tc_kernel *kernel, const tc_kernel_event *event, const tc_marker *marker,
                             uint32_t process) {
  bool is_named_track = marker->track.size;
  tc_str track_name = without_invalid_utf8(kernel, is_named_track ? marker->track : marker->name).str;
  uint32_t track = tc_trace_named_track(kernel->trace, is_named_track ? TC_GROUP_MARKER_TRACK : TC_GROUP_MARKER_NAME,
                                        TC_TRACK_CHILD, process, track_name);
  if (track == TC_NONE) return;
  tc_slice slice = slice_at(event, marker->kind == 'N' ? 'n' : 'b', tc_place_of(kernel->trace, track, TC_NONE, process),
                            without_invalid_utf8(kernel, marker->name));
  slice.id_kind = process == TC_NONE ? TC_ID_PLAIN : TC_ID_LOCAL;
  slice.id = (uint64_t)marker->value;
  slice.id_scope = tc_trace_string(kernel->trace, kernel->trace->tracks.items[track].name);
  if (marker->kind == 'N') {
    tc_slices_instant(kernel->slices, NULL, &slice);
    return;
  }
  tc_stack *stack = tc_slices_stack(kernel->slices, (uint64_t)TC_STACK_HASHED + track, slice.id);
  if (!stack || (marker->kind == 'S' && stack->depth)) return;
  if (marker->kind == 'S' || marker->kind == 'G') {
    tc_slices_begin(kernel->slices, stack, &slice);
  } else {
    tc_slices_end(kernel->slices, stack, TC_STR(""), TC_STR(""), &(tc_slice_end){.ts_ns = event->ts_ns});
  }
}

// The low memory killer names its victim in a counter's value, or in a slice's name.
static void resolve_kill(tc_kernel *kernel, const tc_kernel_event *event, const tc_marker *marker) {
  int64_t pid = 0;
  if (marker->kind == 'C' && tc_str_equals(marker->name, TC_STR("kill_one_process"))) pid = marker->value;
  if (marker->kind == 'B' && tc_str_starts_with(marker->name, TC_STR("lmk,"))) {
    tc_str rest = tc_str_skip(marker->name, sizeof "lmk," - 1);
    if (!tc_str_to_int(tc_str_split(&rest, ','), &pid)) return;
  }
  if (!pid) return;
  uint32_t victim = tc_tracker_need(&kernel->tracker, (int32_t)pid);
  const tc_marker instant = {.kind = 'N', .name = TC_STR("mem.lmk"), .track = TC_STR("mem.lmk")};
  if (kernel->slices) resolve_on_track(kernel, event, &instant, victim);
}

bool tc_resolve_marker(tc_kernel *kernel, const tc_kernel_event *event) {
  tc_marker marker;
  if (!tc_marker_parse(event, &marker)) return false;
  tc_tracker *tracker = &kernel->tracker;
  if (marker.kind == 'B' || marker.kind == 'E' || marker.kind == 'I') {
    uint32_t thread = event->thread;
    const tc_thread *emitter = tc_tracker_thread(tracker, thread);
    if (marker.pid &&
        (emitter->process == TC_NONE || tc_tracker_process(tracker, emitter->process)->pid != marker.pid)) {
      thread = tc_tracker_bind(tracker, emitter->tid, marker.pid, false);
    }
    if (kernel->slices) resolve_on_thread(kernel, event, &marker, thread);
  } else {
    uint32_t process = tc_marker_is_global(&marker) ? TC_NONE : tc_tracker_need(tracker, marker.pid);
    if (kernel->slices) (marker.kind == 'C' ? resolve_counter : resolve_on_track)(kernel, event, &marker, process);
  }
  resolve_kill(kernel, event, &marker);
  return true;
}
