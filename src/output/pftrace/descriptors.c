// Compiled for size.
#include "output/pftrace/descriptors.h"

#include "fields.h"

// A uuid is one of these and an index. Every event has one, so they are kept small.
typedef enum { OF_THREAD = 1, OF_PROCESS, OF_TRACK, OF_THREAD_TIME, OF_CPU, OF_EXTRA, UUID_KINDS = OF_EXTRA } uuid_kind;

static uint64_t uuid_of(uuid_kind kind, uint32_t index) { return (uint64_t)index * UUID_KINDS + kind; }

uint64_t tc_extra_uuid(uint32_t number) { return uuid_of(OF_EXTRA, number); }

static bool is_due(tc_descriptors *self, uint64_t uuid) {
  if (!self->packets || tc_map_get(&self->is_described, uuid, 0)) return false;
  return tc_map_set(self->trace->ctx, &self->is_described, uuid, 0, true);
}

typedef struct {
  tc_buf *out;
  tc_nested packet, track;
} descriptor;

// One that describes a new thread or process takes effect just after the fork, and any other before all events.
static descriptor open_descriptor(tc_descriptors *self, uint64_t uuid, uint64_t parent_uuid, int64_t start_ns) {
  descriptor opened = {self->packets->out, tc_packet_open(self->packets)};
  uint64_t time = start_ns == TC_NO_TIME ? 0 : tc_packet_time(self->packets, start_ns) + 1;
  tc_put_varint_field(opened.out, PB_TracePacket_timestamp, time);
  opened.track = tc_put_open(opened.out, PB_TracePacket_track_descriptor);
  tc_put_varint_field(opened.out, PB_TrackDescriptor_uuid, uuid);
  if (parent_uuid) tc_put_varint_field(opened.out, PB_TrackDescriptor_parent_uuid, parent_uuid);
  return opened;
}

static void close_descriptor(descriptor opened) {
  tc_put_close(opened.out, opened.track);
  tc_put_close(opened.out, opened.packet);
}

static void put_text(const tc_descriptors *self, uint32_t field, uint32_t id) {
  if (id) tc_put_bytes_field(self->packets->out, field, tc_trace_string(self->trace, id));
}

// The items of a text that joins them by commas.
static void put_list(const tc_descriptors *self, uint32_t field, uint32_t id) {
  for (tc_str rest = tc_trace_string(self->trace, id); rest.size;)
    tc_put_bytes_field(self->packets->out, field, tc_str_split(&rest, ','));
}

static void put_int(tc_buf *out, uint32_t field, int64_t value) { tc_put_varint_field(out, field, (uint64_t)value); }

uint64_t tc_describe_process(tc_descriptors *self, uint32_t index) {
  if (index == TC_NONE) return 0;
  uint64_t uuid = uuid_of(OF_PROCESS, index);
  if (!is_due(self, uuid)) return uuid;
  const tc_process *process = &self->trace->identities.processes.items[index];
  descriptor opened = open_descriptor(self, uuid, 0, process->start_ns);
  tc_nested nested = tc_put_open(opened.out, PB_TrackDescriptor_process);
  put_int(opened.out, PB_ProcessDescriptor_pid, tc_shown_pid(process));
  put_text(self, PB_ProcessDescriptor_process_name, tc_shown_name(process));
  put_text(self, PB_ProcessDescriptor_cmdline, process->cmdline);
  put_list(self, PB_ProcessDescriptor_process_labels, process->labels);
  if (process->has_sort_index) put_int(opened.out, PB_ProcessDescriptor_legacy_sort_index, process->sort_index);
  tc_put_close(opened.out, nested);
  close_descriptor(opened);
  return uuid;
}

uint64_t tc_describe_thread(tc_descriptors *self, uint32_t index) {
  if (index == TC_NONE) return 0;
  uint64_t uuid = uuid_of(OF_THREAD, index);
  if (!is_due(self, uuid)) return uuid;
  const tc_identities *ids = &self->trace->identities;
  const tc_thread *thread = &ids->threads.items[index];
  descriptor opened = open_descriptor(self, uuid, tc_describe_process(self, thread->process), thread->start_ns);
  // Atrace markers need not nest with the thread's other slices.
  if (self->trace->has_kernel_events) put_int(opened.out, PB_TrackDescriptor_disallow_merging_with_system_tracks, true);
  tc_nested nested = tc_put_open(opened.out, PB_TrackDescriptor_thread);
  put_int(opened.out, PB_ThreadDescriptor_pid,
          thread->process == TC_NONE ? 0 : tc_shown_pid(&ids->processes.items[thread->process]));
  put_int(opened.out, PB_ThreadDescriptor_tid, thread->tid);
  put_text(self, PB_ThreadDescriptor_thread_name, thread->name);
  if (thread->has_sort_index) put_int(opened.out, PB_ThreadDescriptor_legacy_sort_index, thread->sort_index);
  tc_put_close(opened.out, nested);
  close_descriptor(opened);
  return uuid;
}

static uint64_t describe_owner(tc_descriptors *self, const tc_track *track) {
  return track->thread != TC_NONE ? tc_describe_thread(self, track->thread) : tc_describe_process(self, track->process);
}

uint64_t tc_describe_parent(tc_descriptors *self, uint32_t index) {
  const tc_track *track = &self->trace->tracks.items[index];
  return track->parent == TC_NONE || track->is_broken ? describe_owner(self, track)
                                                      : tc_describe_track(self, track->parent);
}

uint64_t tc_describe_track(tc_descriptors *self, uint32_t index) {
  const tc_track *track = &self->trace->tracks.items[index];
  bool stands_for_owner = track->kind == TC_TRACK_THREAD || track->kind == TC_TRACK_PROCESS;
  if (stands_for_owner && (track->thread != TC_NONE || track->process != TC_NONE)) return describe_owner(self, track);
  uint64_t uuid = uuid_of(OF_TRACK, index);
  if (!is_due(self, uuid)) return uuid;
  descriptor opened = open_descriptor(self, uuid, tc_describe_parent(self, index), TC_NO_TIME);
  if (track->kind == TC_TRACK_DEFAULT) tc_put_bytes_field(opened.out, PB_TrackDescriptor_name, TC_STR("Global events"));
  put_text(self, PB_TrackDescriptor_name, track->title ? track->title : track->name);
  put_text(self, PB_TrackDescriptor_description, track->description);
  if (track->kind == TC_TRACK_COUNTER) {
    tc_nested counter = tc_put_open(opened.out, PB_TrackDescriptor_counter);
    put_list(self, PB_CounterDescriptor_categories, track->categories);
    put_text(self, PB_CounterDescriptor_unit_name, track->unit);
    tc_put_close(opened.out, counter);
  }
  close_descriptor(opened);
  return uuid;
}

uint64_t tc_describe_thread_time(tc_descriptors *self, uint32_t thread) {
  uint64_t uuid = uuid_of(OF_THREAD_TIME, thread);
  if (!is_due(self, uuid)) return uuid;
  descriptor opened = open_descriptor(self, uuid, tc_describe_thread(self, thread), TC_NO_TIME);
  tc_nested counter = tc_put_open(opened.out, PB_TrackDescriptor_counter);
  put_int(opened.out, PB_CounterDescriptor_type, PB_CounterDescriptor_BuiltinCounterType_COUNTER_THREAD_TIME_NS);
  tc_put_close(opened.out, counter);
  close_descriptor(opened);
  return uuid;
}

uint64_t tc_describe_cpu(tc_descriptors *self, uint32_t cpu) {
  uint64_t uuid = uuid_of(OF_CPU, cpu);
  if (!is_due(self, uuid)) return uuid;
  descriptor opened = open_descriptor(self, uuid, 0, TC_NO_TIME);
  tc_nested name = tc_put_open(opened.out, PB_TrackDescriptor_name);
  TC_BUF_PUT(opened.out, "CPU ");
  tc_buf_put_uint(opened.out, cpu);
  tc_put_close(opened.out, name);
  close_descriptor(opened);
  return uuid;
}

uint32_t tc_describe_extra(tc_descriptors *self, uint64_t parent_uuid, tc_str name) {
  uint32_t number = ++self->extra_tracks;
  if (!self->packets) return number;
  descriptor opened = open_descriptor(self, tc_extra_uuid(number), parent_uuid, TC_NO_TIME);
  tc_put_bytes_field(opened.out, PB_TrackDescriptor_name, name);
  close_descriptor(opened);
  return number;
}
