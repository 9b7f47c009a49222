#include "input/systrace/interpreter.h"

#include "input/systrace/calls.h"
#include "input/text/records.h"

// A line's own name for its thread was looked up when the text was printed, so any event knows better.
enum { NAME_IN_PREFIX = 0 };

static void resolve_owner(tc_tracker *tracker, tc_str bytes) {
  tc_owner_record owner;
  memcpy(&owner, bytes.data, sizeof owner);
  if (owner.lacks_pid) {
    tc_tracker_name_thread(tracker, tc_tracker_look_up(tracker, owner.tid), owner.name, NAME_IN_PREFIX);
    return;
  }
  uint32_t process = tc_tracker_need(tracker, owner.pid), thread = TC_NONE;
  if (owner.is_thread) {
    thread = tc_tracker_bind(tracker, owner.tid, owner.pid, owner.is_sandboxed);
    // The first thread stands for the idle task, which nothing else renames. In JSON, its ids may be any thread's.
    tc_tracker_name_thread(tracker, thread, owner.name, thread ? TC_THREAD_NAME_DESCRIPTOR : UINT8_MAX);
    tc_thread *named = tc_tracker_thread(tracker, thread);
    named->has_sort_index |= owner.has_sort_index;
    if (owner.has_sort_index) named->sort_index = owner.sort_index;
  } else {
    tc_tracker_name_process(tracker, process, owner.name, TC_PROCESS_NAME_DESCRIPTOR);
    uint32_t parent = owner.parent_pid ? tc_tracker_need(tracker, owner.parent_pid) : TC_NONE;
    tc_process *named = tc_tracker_process(tracker, process);
    named->has_sort_index |= owner.has_sort_index;
    if (owner.has_sort_index) named->sort_index = owner.sort_index;
    if (named->parent == TC_NONE) named->parent = parent;
    if (owner.labels) named->labels = owner.labels;
  }
  if (owner.track == TC_NONE) return;
  tracker->trace->tracks.items[owner.track].thread = thread;
  tracker->trace->tracks.items[owner.track].process = process;
}

static uint32_t find_emitter(tc_tracker *tracker, const tc_line_record *line) {
  uint32_t thread = tc_tracker_look_up(tracker, line->tid);
  if (line->tid && line->tgid > 0 && tc_tracker_thread(tracker, thread)->process == TC_NONE) {
    thread = tc_tracker_bind(tracker, line->tid, line->tgid, false);
  }
  tc_tracker_name_thread(tracker, thread, line->comm, NAME_IN_PREFIX);
  uint32_t process = tc_tracker_thread(tracker, thread)->process;
  if (line->tid && process != TC_NONE && tc_tracker_process(tracker, process)->pid == line->tid) {
    tc_tracker_name_process(tracker, process, tc_tracker_thread(tracker, thread)->name, NAME_IN_PREFIX);
  }
  return thread;
}

static void interpret_other(tc_trackers *trackers, tc_kernel_event *event) {
  // A call has given its slice here, so it is not among the events that give nothing.
  const tc_anomaly *underived = trackers->wants.underived;
  if (trackers->wants.markers && tc_interpret_call(trackers, event)) trackers->wants.underived = NULL;
  tc_interpret_other(trackers, event);
  trackers->wants.underived = underived;
}

void tc_interpret_text_line(tc_kernel *kernel, const tc_record *record) {
  tc_trackers *trackers = kernel->trackers;
  uint8_t kind = record->bytes.data[0];
  tc_str rest = tc_str_skip(record->bytes, 1);
  if (kind == TC_TEXT_RECORD_OWNER) {
    resolve_owner(&trackers->threads, rest);
    return;
  }
  tc_line_record line;
  memcpy(&line, rest.data, sizeof line);
  tc_str payload = {rest.data + sizeof line, line.payload_bytes};
  tc_kernel_event event = {.kind = TC_KERNEL_OTHER,
                           .ts_ns = record->ts_ns,
                           .cpu = line.cpu,
                           .thread = TC_NONE,
                           .verbatim = tc_str_skip(rest, sizeof line + payload.size),
                           .name = tc_trace_string(trackers->trace, line.name)};
  if (kind == TC_TEXT_RECORD_NOTE) {
    if (trackers->sink.kernel_event) trackers->sink.kernel_event(trackers->sink.self, &event);
    return;
  }
  event.thread = find_emitter(&trackers->threads, &line);
  if (kind == TC_TEXT_RECORD_EVENT) {
    event.number = line.number;
    event.payload = payload;
    interpret_other(trackers, &event);
    return;
  }
  tc_switch_record fields;
  memcpy(&fields, payload.data, sizeof fields);
  tc_interpret_switch(kernel, &fields, &event);
}
