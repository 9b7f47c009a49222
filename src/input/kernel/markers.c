#include "input/kernel/markers.h"

#include "base/json_text.h"
#include "input/kernel/derive.h"
#include "input/kernel/marker_parser.h"

static tc_text without_invalid_utf8(tc_trackers *trackers, tc_str text) {
  if (tc_json_plain_length(text) == text.size) return (tc_text){text, 0};
  trackers->scratch.size = 0;
  for (size_t length; text.size; text = tc_str_skip(text, TC_MAX(length, 1))) {
    length = tc_utf8_length(text);
    tc_buf_put(&trackers->scratch, tc_str_first(text, length));
  }
  return (tc_text){tc_buf_view(&trackers->scratch), 0};
}

static tc_slice slice_at(const tc_kernel_event *event, tc_row row, tc_place place, tc_text name) {
  return (tc_slice){.start.ts_ns = event->ts_ns, .place = place, .row = row, .name = name, .is_from_kernel = true};
}

static void resolve_on_thread(tc_trackers *trackers, const tc_kernel_event *event, const tc_marker *marker,
                              uint32_t thread) {
  tc_stack *stack = tc_slices_stack(&trackers->slices, TC_STACK_MARKERS, thread);
  if (!stack) return;
  if (marker->kind == 'E') {
    tc_end_marker(trackers, stack, event->ts_ns);
    return;
  }
  tc_slice slice = slice_at(event, TC_ON_THREAD, tc_place_of(trackers->trace, TC_NONE, thread, TC_NONE),
                            without_invalid_utf8(trackers, marker->name));
  if (marker->kind == 'B') {
    tc_slices_begin(&trackers->slices, stack, &slice);
  } else {
    tc_slices_instant(&trackers->slices, stack, &slice);
  }
}

static void resolve_counter(tc_trackers *trackers, const tc_kernel_event *event, const tc_marker *marker,
                            uint32_t process) {
  tc_str name = without_invalid_utf8(trackers, marker->name).str;
  uint32_t track = tc_trace_named_track(trackers->trace, TC_GROUP_MARKER_NAME, TC_TRACK_COUNTER, process, name);
  if (track == TC_NONE || !trackers->sink.sample) return;
  tc_sample sample = {event->ts_ns, tc_place_of(trackers->trace, track, TC_NONE, process), true, marker->value,
                      (double)marker->value};
  trackers->sink.sample(trackers->sink.self, &sample);
}

static void resolve_on_track(tc_trackers *trackers, const tc_kernel_event *event, const tc_marker *marker,
                             uint32_t process) {
  bool is_named_track = marker->track.size;
  tc_str track_name = without_invalid_utf8(trackers, is_named_track ? marker->track : marker->name).str;
  uint32_t track = tc_trace_named_track(trackers->trace, is_named_track ? TC_GROUP_MARKER_TRACK : TC_GROUP_MARKER_NAME,
                                        TC_TRACK_CHILD, process, track_name);
  if (track == TC_NONE) return;
  tc_slice slice = slice_at(event, TC_ON_TRACK, tc_place_of(trackers->trace, track, TC_NONE, process),
                            without_invalid_utf8(trackers, marker->name));
  slice.cookie =
      (tc_cookie){process == TC_NONE ? TC_COOKIE_OF_TRACE : TC_COOKIE_OF_PROCESS,
                  tc_trace_string(trackers->trace, trackers->trace->tracks.items[track].name), (uint64_t)marker->value};
  if (marker->kind == 'N') {
    tc_slices_instant(&trackers->slices, NULL, &slice);
    return;
  }
  tc_stack *stack = tc_slices_stack(&trackers->slices, (uint64_t)TC_STACK_HASHED + track, slice.cookie.value);
  if (!stack || (marker->kind == 'S' && stack->depth)) return;
  if (marker->kind == 'S' || marker->kind == 'G') {
    tc_slices_begin(&trackers->slices, stack, &slice);
  } else {
    tc_slices_end_at(&trackers->slices, stack, event->ts_ns);
  }
}

// The low memory killer names its victim in a counter's value, or in a slice's name. 0 for any other marker.
TC_INLINE int64_t victim_of(const tc_marker *marker) {
  if (marker->kind == 'C' && tc_str_equals(marker->name, TC_STR("kill_one_process"))) return marker->value;
  if (marker->kind != 'B' || marker->name.size < 4 || memcmp(marker->name.data, "lmk,", 4) != 0) return 0;
  int64_t pid;
  tc_str rest = tc_str_skip(marker->name, 4);
  return tc_str_to_int(tc_str_split(&rest, ','), &pid) ? pid : 0;
}

static bool is_on_thread(const tc_marker *marker) {
  return marker->kind == 'B' || marker->kind == 'E' || marker->kind == 'I';
}

tc_marker_effect tc_marker_effect_of(const tc_kernel_event *event, int32_t *pid) {
  tc_marker marker;
  if (!tc_marker_parse(event, &marker)) return TC_NO_MARKER;
  *pid = marker.pid;
  if (victim_of(&marker)) return TC_MARKER_UNREAD;
  if (is_on_thread(&marker)) return TC_MARKER_BINDS_THREAD;
  return tc_marker_is_global(&marker) ? TC_MARKER_UNREAD : TC_MARKER_NEEDS_PROCESS;
}

bool tc_interpret_marker(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_marker marker;
  if (!tc_marker_parse(event, &marker)) return false;
  tc_tracker *tracker = &trackers->threads;
  bool is_wanted = trackers->wants.markers;
  if (is_on_thread(&marker)) {
    uint32_t thread = tc_marker_bind(tracker, event->thread, marker.pid);
    if (is_wanted) resolve_on_thread(trackers, event, &marker, thread);
  } else {
    uint32_t process = tc_marker_is_global(&marker) ? TC_NONE : tc_tracker_need(tracker, marker.pid);
    if (is_wanted) (marker.kind == 'C' ? resolve_counter : resolve_on_track)(trackers, event, &marker, process);
  }
  int64_t victim_pid = victim_of(&marker);
  if (!victim_pid) return true;
  uint32_t victim = tc_tracker_need(tracker, (int32_t)victim_pid);
  const tc_marker instant = {.kind = 'N', .name = TC_STR("mem.lmk"), .track = TC_STR("mem.lmk")};
  if (is_wanted) resolve_on_track(trackers, event, &instant, victim);
  return true;
}

static tc_kernel_meaning pairing_of(const tc_marker *marker, uint32_t thread, uint64_t hash_seed) {
  uint64_t seed = hash_seed + (uint32_t)marker->pid, cookie = (uint64_t)marker->value;
  switch (marker->kind) {
    case 'B': return (tc_kernel_meaning){TC_OPENS, true, 0, thread};
    case 'E': return (tc_kernel_meaning){TC_CLOSES, true, 0, thread};
    case 'S': return (tc_kernel_meaning){TC_OPENS, true, tc_str_hash(marker->name, seed), cookie};
    case 'F': return (tc_kernel_meaning){TC_CLOSES, true, tc_str_hash(marker->name, seed), cookie};
    case 'G': return (tc_kernel_meaning){TC_OPENS, true, ~tc_str_hash(marker->track, seed), cookie};
    case 'H': return (tc_kernel_meaning){TC_CLOSES, true, ~tc_str_hash(marker->track, seed), cookie};
    case 'C': return (tc_kernel_meaning){TC_SETS_VALUE, true, tc_str_hash(marker->name, ~seed), 0};
    default: return (tc_kernel_meaning){TC_STANDS_ALONE, true};
  }
}

tc_kernel_meaning tc_marker_meaning(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_marker marker;
  if (!tc_marker_parse(event, &marker)) return (tc_kernel_meaning){TC_STANDS_ALONE};
  // The marker has been applied, so these look-ups make no new thread or process.
  bool has_process = marker.pid && !event->is_unsettled && !tc_marker_is_global(&marker);
  uint32_t thread = event->thread;
  if (has_process && is_on_thread(&marker)) thread = tc_marker_bind(&trackers->threads, thread, marker.pid);
  tc_kernel_meaning meaning = pairing_of(&marker, thread, trackers->trace->ctx->host.hash_seed);
  meaning.has_process = has_process;
  if (has_process) meaning.process = tc_tracker_need(&trackers->threads, marker.pid);
  return meaning;
}
