// Compiled for size.
#include "input/perfetto/descriptions.h"

#include "fields.h"
#include "input/perfetto/chrome_types.h"
#include "input/perfetto/lookups.h"
#include "timeline/origins/switching.h"

// A process that changes its labels again and again would otherwise cost quadratic time and memory.
enum { MAX_LABEL_BYTES = 4096 };

static const tc_anomaly SURPLUS_LABEL = {"labels_over_limit",
                                         "process labels past 4096 bytes for one process, left out"};

// Maps ids from inside the pid namespace of the process that wrote them.
static void leave_namespace(tc_tracker *tracker, int32_t trusted_pid, int32_t *pid, int64_t *tid) {
  uint32_t writer =
      trusted_pid ? tc_map_get(&tracker->by_pid, (uint32_t)trusted_pid, tc_tracker_subkey(tracker, 0)) : 0;
  int32_t inner_pid = writer ? tc_tracker_process(tracker, writer - 1)->inner_pid : 0;
  if (!inner_pid) return;
  uint32_t outer_tid = tc_map_get(&tracker->outer_tids, (uint64_t)*tid, tc_tracker_subkey(tracker, trusted_pid));
  if (outer_tid || *tid == inner_pid) *tid = outer_tid ? (int32_t)outer_tid : trusted_pid;
  if (*pid == inner_pid) *pid = trusted_pid;
}

// A second uuid for a thread or process means that its id was reused, unless it is another source's.
static bool is_claimed(const tc_trace *trace, uint32_t track) {
  return track != TC_NONE && trace->tracks.items[track].origin == trace->origin;
}

static tc_track_owner claim_owner(tc_tracker *tracker, uint32_t index) {
  const tc_track *track = &tracker->trace->tracks.items[index];
  int32_t pid = track->pid;
  int64_t tid = track->tid;
  leave_namespace(tracker, track->trusted_pid, &pid, &tid);
  if (track->kind == TC_TRACK_PROCESS) {
    if (is_claimed(tracker->trace, tc_tracker_process(tracker, tc_tracker_need(tracker, pid))->track))
      tc_tracker_replace_process(tracker, pid);
    uint32_t process = tc_tracker_need(tracker, pid);
    tc_tracker_process(tracker, process)->track = index;
    return (tc_track_owner){TC_NONE, process};
  }
  uint32_t thread = tc_tracker_bind(tracker, tid, pid, track->is_sandboxed);
  if (!track->is_implicit) {
    if (thread && is_claimed(tracker->trace, tc_tracker_thread(tracker, thread)->track)) {
      tc_tracker_retire(tracker, thread);
      thread = tc_tracker_bind(tracker, tid, pid, track->is_sandboxed);
    }
    tc_tracker_thread(tracker, thread)->track = index;
  }
  return (tc_track_owner){thread, tc_tracker_thread(tracker, thread)->process};
}

// Of the track itself, or of its outermost ancestor.
static tc_track_owner owner_of(tc_tracker *tracker, uint32_t index) {
  const tc_track_owner nobody = {TC_NONE, TC_NONE};
  const tc_track *tracks = tracker->trace->tracks.items;
  if (tracks[index].is_broken) return nobody;
  while (tracks[index].parent != TC_NONE) index = tracks[index].parent;
  if (tracks[index].kind != TC_TRACK_THREAD && tracks[index].kind != TC_TRACK_PROCESS) return nobody;
  while (tracker->owners.count <= index) {
    if (!TC_VEC_PUSH(tracker->trace->ctx, &tracker->owners, nobody)) return nobody;
  }
  if (tracker->owners.items[index].process == TC_NONE) tracker->owners.items[index] = claim_owner(tracker, index);
  return tracker->owners.items[index];
}

// An implicit track is bound again at its last use, in case its process has been replaced by then.
static void resolve_use(tc_tracker *tracker, uint32_t index) {
  owner_of(tracker, index);
  if (tracker->trace->tracks.items[index].is_implicit) claim_owner(tracker, index);
}

static void describe_thread(tc_tracker *tracker, uint32_t index, tc_str thread, tc_str chrome_thread) {
  tc_trace *trace = tracker->trace;
  tc_str name = tc_find_field(thread, PB_ThreadDescriptor_thread_name).bytes;
  if (!name.size) name = tc_chrome_thread_name(tc_find_field(thread, PB_ThreadDescriptor_chrome_thread_type).value);
  tc_tracker_name_thread(tracker, index, tc_trace_intern(trace, name), TC_THREAD_NAME_DESCRIPTOR);
  name = tc_chrome_thread_name(tc_find_field(chrome_thread, PB_ChromeThreadDescriptor_thread_type).value);
  tc_tracker_name_thread(tracker, index, tc_trace_intern(trace, name), TC_THREAD_NAME_CHROME_TYPE);
  tc_field sort_index = tc_find_field(chrome_thread, PB_ChromeThreadDescriptor_legacy_sort_index);
  if (!sort_index.number) sort_index = tc_find_field(thread, PB_ThreadDescriptor_legacy_sort_index);
  if (!sort_index.number) return;
  tc_tracker_thread(tracker, index)->has_sort_index = true;
  tc_tracker_thread(tracker, index)->sort_index = (int32_t)sort_index.value;
}

static void add_label(tc_trace *trace, tc_process *process, tc_str label) {
  tc_str labels = tc_trace_string(trace, process->labels);
  for (tc_str rest = labels; rest.size; tc_str_split(&rest, ',')) {
    if (tc_str_starts_with(rest, label) && (rest.size == label.size || rest.data[label.size] == ',')) return;
  }
  if (labels.size + label.size > MAX_LABEL_BYTES) {
    tc_count(trace->ctx, &SURPLUS_LABEL);
    return;
  }
  tc_buf joined = tc_buf_make(trace->ctx);
  tc_buf_put(&joined, labels);
  if (labels.size) tc_buf_put_byte(&joined, ',');
  tc_buf_put(&joined, label);
  process->labels = tc_trace_intern(trace, tc_buf_view(&joined));
  tc_buf_free(&joined);
}

static void name_by_type(tc_tracker *tracker, uint32_t index, uint64_t type) {
  bool is_renderer = type == TC_CHROME_RENDERER || type == TC_CHROME_EXTENSION_RENDERER;
  tc_tracker_name_process(tracker, index, tc_trace_intern(tracker->trace, tc_chrome_process_name(type)),
                          is_renderer ? TC_PROCESS_NAME_RENDERER : TC_PROCESS_NAME_CHROME_TYPE);
}

static void describe_process(tc_tracker *tracker, uint32_t index, tc_str descriptor, tc_str chrome_process) {
  tc_process *process = tc_tracker_process(tracker, index);
  tc_field sort_index = tc_find_field(chrome_process, PB_ChromeProcessDescriptor_legacy_sort_index);
  TC_EACH_FIELD(field, descriptor) {
    switch (field.number) {
      case PB_ProcessDescriptor_process_name:
        tc_tracker_name_process(tracker, index, tc_trace_intern(tracker->trace, field.bytes),
                                TC_PROCESS_NAME_DESCRIPTOR);
        break;
      case PB_ProcessDescriptor_chrome_process_type: name_by_type(tracker, index, field.value); break;
      case PB_ProcessDescriptor_legacy_sort_index: sort_index = field; break;
      case PB_ProcessDescriptor_start_timestamp_ns:
        if ((int64_t)field.value > 0 && process->start_ns == TC_NO_TIME) process->start_ns = (int64_t)field.value;
        break;
      case PB_ProcessDescriptor_process_labels:
        if (field.bytes.size) add_label(tracker->trace, process, field.bytes);
        break;
      default: break;
    }
  }
  name_by_type(tracker, index, tc_find_field(chrome_process, PB_ChromeProcessDescriptor_process_type).value);
  process->has_sort_index |= sort_index.number != 0;
  if (sort_index.number) process->sort_index = (int32_t)sort_index.value;
}

static void resolve_descriptor(tc_tracker *tracker, uint32_t track, tc_str descriptor) {
  tc_field thread = tc_find_field(descriptor, PB_TrackDescriptor_thread),
           process = tc_find_field(descriptor, PB_TrackDescriptor_process);
  tc_track_owner owner = {TC_NONE, TC_NONE};
  if (track != TC_NONE) {
    owner = owner_of(tracker, track);
  } else if (thread.number) {
    owner.thread = tc_tracker_bind(tracker, (int64_t)tc_find_field(thread.bytes, PB_ThreadDescriptor_tid).value,
                                   (int32_t)tc_find_field(thread.bytes, PB_ThreadDescriptor_pid).value, false);
  } else {
    owner.process = tc_tracker_need(tracker, (int32_t)tc_find_field(process.bytes, PB_ProcessDescriptor_pid).value);
  }
  if (thread.number && owner.thread != TC_NONE) {
    describe_thread(tracker, owner.thread, thread.bytes,
                    tc_find_field(descriptor, PB_TrackDescriptor_chrome_thread).bytes);
  } else if (process.number && owner.process != TC_NONE) {
    describe_process(tracker, owner.process, process.bytes,
                     tc_find_field(descriptor, PB_TrackDescriptor_chrome_process).bytes);
  }
}

static void resolve_name(tc_tracker *tracker, tc_name_record record) {
  if (record.what == TC_NAMES_STARTED_PROCESS) {
    tc_tracker_name_process(tracker, tc_tracker_need(tracker, (int32_t)record.subject), record.name,
                            TC_PROCESS_NAME_START_EVENT);
    return;
  }
  tc_track_owner owner = owner_of(tracker, record.subject);
  if (record.what == TC_NAMES_THREAD && owner.thread != TC_NONE) {
    tc_tracker_name_thread(tracker, owner.thread, record.name, TC_THREAD_NAME_CHROME_TYPE);
  } else if (record.what == TC_NAMES_PROCESS && owner.process != TC_NONE) {
    tc_tracker_name_process(tracker, owner.process, record.name, TC_PROCESS_NAME_DESCRIPTOR);
  }
}

void tc_interpret_description(tc_tracker *tracker, const tc_record *record) {
  union {
    tc_bind_record bind;
    tc_descriptor_record descriptor;
    tc_name_record name;
  } head = {0};
  memcpy(&head, record->bytes.data, TC_MIN(sizeof head, record->bytes.size));
  switch (record->kind) {
    case TC_RECORD_NEED_PID: tc_tracker_need(tracker, (int32_t)head.bind.pid); break;
    case TC_RECORD_BIND_TID: tc_tracker_bind(tracker, head.bind.tid, (int32_t)head.bind.pid, false); break;
    case TC_RECORD_TRACK_USE: resolve_use(tracker, head.descriptor.track); break;
    case TC_RECORD_NAME: resolve_name(tracker, head.name); break;
    default: resolve_descriptor(tracker, head.descriptor.track, tc_str_skip(record->bytes, sizeof head.descriptor));
  }
}

void tc_settle_identities(tc_tracker *tracker) {
  tc_trace *trace = tracker->trace;
  for (uint32_t index = 0; index < trace->tracks.count; index++) {
    tc_track *track = &trace->tracks.items[index];
    if (track->first_use_ns == INT64_MAX) continue;
    if (track->origin != trace->origin) {
      tc_trace_enter_origin(trace, track->origin);
      tracker->era++;
    }
    tc_track_owner owner = owner_of(tracker, index);
    if (owner.process == TC_NONE) continue;
    track->thread = owner.thread;
    track->process = owner.process;
    if (owner.thread == TC_NONE)
      track->name = tc_lookup_rename(trace, TC_LOOKUP_TRACK_NAME, tc_trace_pooled(trace, track->name)).id;
  }
  if (trace->first_ns > trace->last_ns) {
    trace->first_ns = trace->first_data_ns;
    trace->last_ns = trace->last_data_ns;
  }
  tc_trace_label_processes(trace);
  trace->has_identities = true;
}
