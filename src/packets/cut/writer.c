#include "packets/cut/writer.h"

#include "packets/cut/names.h"
#include "timeline/threads.h"

enum { FULL_BUNDLE_BYTES = 96 << 10, FULL_TREE_BYTES = 256 << 10 };
// No less than a row takes without its name, and than a bundle takes without its events.
enum { ROW_BYTES = 32, BUNDLE_BYTES = 96 };
enum { STATE_CLEARED_FLAG = 1, NEEDS_STATE_FLAG = 2 };

// What a reader of the piece knows of a sequence.
typedef struct {
  uint32_t piece, generation, context, epoch;
  uint64_t next_heap_packet;
  // What the deltas of its stack samples add up to.
  uint64_t sample_us;
} sequence_state;

typedef struct {
  tc_buf events;
  tc_sched_rows rows[TC_SCHED_KINDS];
  tc_arena comms;
  size_t bytes;
  // Of the kernel symbols in `events`, or 0. The bundle holds it.
  uint32_t generation;
  int32_t running_tid;
} cpu_bundle;

struct tc_item_writer {
  tc_ctx *ctx;
  tc_divider *divider;
  tc_outline *outline;
  tc_packer *packer;
  uint32_t piece, epochs;
  int64_t start_ns;
  uint64_t content_hash;
  tc_map sequence_by_id;
  TC_VEC(sequence_state) sequences;
  TC_VEC(cpu_bundle) cpus;
  size_t bundle_bytes;
  uint32_t boot_clock;
  int64_t boot_offset_ns;
  tc_names names;
  // The names that hold from the piece's start.
  tc_buf tree;
  // The names of power states. Readers take them only together with a residency, so they wait for the next.
  tc_buf state_names;
  tc_uuid_list used_tracks;
  // A packet that is being made, one that must go ahead of it, and parts of packets.
  tc_buf packet, forerunner, interned_data, envelope, content;
};

tc_item_writer *tc_item_writer_create(tc_divider *divider, tc_packer *packer) {
  tc_ctx *ctx = divider->ctx;
  tc_item_writer *self = TC_NEW(ctx, tc_item_writer);
  if (!self) return NULL;
  *self = (tc_item_writer){ctx, divider, divider->outline, packer, .names = {divider->outline}};
  self->tree = self->state_names = self->packet = self->forerunner = self->interned_data = self->envelope =
      self->content = tc_buf_make(ctx);
  self->boot_clock = tc_clocks_find(self->outline->clocks, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, 0);
  return self;
}

static void emit(tc_item_writer *self, tc_buf *packet) {
  self->content_hash = tc_str_hash(tc_buf_view(packet), self->content_hash);
  tc_packer_add(self->packer, tc_buf_view(packet));
  packet->size = 0;
}

static void put_time(tc_buf *packet, int64_t ts_ns) {
  tc_put_varint_field(packet, PB_TracePacket_timestamp, (uint64_t)TC_MAX(ts_ns, 0));
}

// A bundle's times are in BOOTTIME, which need not be the trace's clock. The offset between the two rarely changes.
static uint64_t boot_time_of(tc_item_writer *self, int64_t ts_ns) {
  int64_t guess_ns = tc_wrapping_sub(ts_ns, self->boot_offset_ns);
  tc_time time = tc_clocks_convert(self->outline->clocks, self->boot_clock, guess_ns);
  if (time.ns == ts_ns) return (uint64_t)guess_ns;
  self->boot_offset_ns = tc_wrapping_sub(time.ns, guess_ns);
  guess_ns = tc_wrapping_sub(ts_ns, self->boot_offset_ns);
  self->boot_offset_ns =
      tc_wrapping_sub(tc_clocks_convert(self->outline->clocks, self->boot_clock, guess_ns).ns, guess_ns);
  return (uint64_t)tc_wrapping_sub(ts_ns, self->boot_offset_ns);
}

// Unless a packet of Chrome's metadata names its clock, readers take that for MONOTONIC.
static void put_time_of_metadata(tc_item_writer *self, int64_t ts_ns) {
  bool has_boot_clock = tc_clocks_convert(self->outline->clocks, self->boot_clock, ts_ns).state == TC_TIME_KNOWN;
  put_time(&self->packet, has_boot_clock ? (int64_t)boot_time_of(self, ts_ns) : ts_ns);
  if (has_boot_clock) {
    tc_put_varint_field(&self->packet, PB_TracePacket_timestamp_clock_id, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME);
  }
}

// ---- Names

// Readers sort packets by time, so a tree may follow the events that it names.
static void write_start_tree(tc_item_writer *self) {
  if (!self->tree.size) return;
  put_time(&self->forerunner, TC_MAX(self->start_ns, 1) - 1);
  tc_put_bytes_field(&self->forerunner, PB_TracePacket_process_tree, tc_buf_view(&self->tree));
  emit(self, &self->forerunner);
  self->tree.size = 0;
}

void tc_name_thread_again(tc_item_writer *self, uint32_t thread, int64_t ts_ns) {
  if (thread == TC_NONE || tc_outline_process_of(self->outline, thread) == TC_NONE) return;
  // It must come after the event, and readers differ in how they order equal times.
  put_time(&self->forerunner, tc_wrapping_add(ts_ns, 1));
  tc_nested tree = tc_put_open(&self->forerunner, PB_TracePacket_process_tree);
  tc_names_add(&self->names, thread, true, &self->forerunner);
  tc_put_close(&self->forerunner, tree);
  emit(self, &self->forerunner);
}

void tc_name_thread(tc_item_writer *self, uint32_t thread) {
  if (thread == TC_NONE || tc_failed(self->ctx) || tc_names_have(&self->names, thread)) return;
  // At the start, its tid may still stand for another thread.
  int64_t since_ns = self->outline->threads.since_ns[thread];
  if (since_ns > self->start_ns) {
    tc_name_thread_again(self, thread, since_ns);
  } else {
    tc_names_add(&self->names, thread, false, &self->tree);
  }
  if (self->tree.size > FULL_TREE_BYTES) write_start_tree(self);
}

// ---- Tracks

static void write_descriptors(tc_item_writer *self, const tc_described_track *track, int64_t ts_ns) {
  const tc_tracks *tracks = &self->outline->tracks;
  for (uint32_t id = track->first; id; id = tracks->later.items[id - 1]) {
    put_time(&self->forerunner, ts_ns);
    tc_buf_put(&self->forerunner, tc_pool_get(&tracks->descriptors, id));
    emit(self, &self->forerunner);
  }
  uint32_t thread = track->is_thread ? tc_id_index_find(&self->outline->threads, track->tid, ts_ns) : TC_NONE;
  uint8_t rank = thread == TC_NONE ? 0 : tc_outline_thread(self->outline, thread)->name_rank;
  if (rank && rank <= TC_THREAD_NAME_TREE) tc_name_thread(self, thread);
}

// Writes a track after its ancestors and its process, unless the piece has them.
static void need_track(tc_item_writer *self, tc_described_track *track, int64_t ts_ns, unsigned depth) {
  if (!track || track->piece == self->piece || depth > TC_MAX_TRACK_ANCESTORS) return;
  tc_tracks *tracks = &self->outline->tracks;
  track->piece = self->piece;
  tc_described_track *parent = track->parent_uuid ? tc_tracks_find(tracks, track->parent_uuid) : NULL;
  if (!parent && track->is_thread) parent = tc_tracks_of_process(tracks, track->pid);
  need_track(self, parent, ts_ns, depth + 1);
  write_descriptors(self, track, ts_ns);
}

// ---- Packets

static sequence_state *need_sequence(tc_item_writer *self, uint32_t id) {
  uint32_t *number = tc_map_entry(self->ctx, &self->sequence_by_id, id, 0);
  if (number && !*number && TC_VEC_PUSH(self->ctx, &self->sequences, (sequence_state){0}))
    *number = self->sequences.count;
  if (!number || !*number) return NULL;
  sequence_state *state = &self->sequences.items[*number - 1];
  if (state->piece != self->piece) *state = (sequence_state){self->piece};
  return state;
}

// Completes `packet`, whose fields from `start` on may refer to tracks and to interned entries, and writes it.
static void write_with_references(tc_item_writer *self, const tc_item *item, uint32_t epoch, int64_t ts_ns,
                                  size_t start) {
  self->interned_data.size = self->used_tracks.count = 0;
  tc_references references = {item->generation, epoch, &self->interned_data, &self->used_tracks};
  tc_generations_gather(&self->divider->generations, &references, tc_str_skip(tc_buf_view(&self->packet), start));
  for (uint32_t index = 0; index < self->used_tracks.count; index++) {
    need_track(self, tc_tracks_find(&self->outline->tracks, self->used_tracks.items[index]), ts_ns, 0);
  }
  if (self->interned_data.size)
    tc_put_bytes_field(&self->packet, PB_TracePacket_interned_data, tc_buf_view(&self->interned_data));
  emit(self, &self->packet);
}

static void enter_sequence(tc_item_writer *self, sequence_state *state, const tc_item *item, int64_t ts_ns) {
  bool must_clear = item->generation && item->generation != state->generation;
  if (!must_clear && (!item->context || item->context == state->context)) return;
  put_time(&self->packet, ts_ns);
  tc_buf_put(&self->packet, item->envelope);
  if (must_clear) {
    tc_put_varint_field(&self->packet, PB_TracePacket_sequence_flags, STATE_CLEARED_FLAG);
    state->generation = item->generation;
    state->epoch = ++self->epochs;
  }
  state->context = item->context;
  state->sample_us = 0;
  size_t start = self->packet.size;
  tc_buf_put(&self->packet, tc_pool_get(&self->divider->contexts, item->context));
  write_with_references(self, item, state->epoch, ts_ns, start);
}

// Two kinds count on from the packet before them.
static void put_content(tc_buf *out, sequence_state *state, uint32_t kind, tc_str content) {
  if (kind == PB_TracePacket_streaming_profile_packet) {
    uint64_t sample_us = tc_find_field(content, PB_StreamingProfilePacket_timestamp_delta_us).value;
    tc_put_fields_except(out, content, TC_FIELD_BIT(PB_StreamingProfilePacket_timestamp_delta_us));
    tc_put_varint_field(out, PB_StreamingProfilePacket_timestamp_delta_us, sample_us - state->sample_us);
    state->sample_us = sample_us;
    return;
  }
  tc_buf_put(out, content);
  if (kind == PB_TracePacket_profile_packet)
    tc_put_varint_field(out, PB_ProfilePacket_index, state->next_heap_packet++);
}

void tc_write_payload(tc_item_writer *self, const tc_item *item, int64_t ts_ns, tc_str content) {
  bool is_of_power_states = item->kind == PB_TracePacket_entity_state_residency;
  if (is_of_power_states && !tc_find_field(content, PB_EntityStateResidency_residency).number) {
    tc_buf_put(&self->state_names, content);
    return;
  }
  sequence_state *state = need_sequence(self, item->origin);
  if (!state) return;
  enter_sequence(self, state, item, ts_ns);
  tc_name_thread(self, item->thread);
  // Readers count that metadata as an event, so its own time would stretch the timeline.
  if (item->kind == PB_TracePacket_chrome_events || item->kind == PB_TracePacket_chrome_metadata) {
    put_time_of_metadata(self, TC_MAX(self->start_ns, self->outline->trace->first_ns));
  } else if (!(item->flags & TC_ITEM_HAS_NO_TIME)) {
    put_time(&self->packet, ts_ns);
  }
  tc_buf_put(&self->packet, item->envelope);
  if (item->flags & TC_ITEM_NEEDS_STATE)
    tc_put_varint_field(&self->packet, PB_TracePacket_sequence_flags, NEEDS_STATE_FLAG);
  size_t start = self->packet.size;
  tc_nested payload = tc_put_open(&self->packet, item->kind);
  if (is_of_power_states) {
    tc_buf_put(&self->packet, tc_buf_view(&self->state_names));
    self->state_names.size = 0;
  }
  put_content(&self->packet, state, item->kind, content);
  tc_put_close(&self->packet, payload);
  write_with_references(self, item, state->epoch, ts_ns, start);
}

// ---- Bundles

static void write_bundle_content(tc_item_writer *self, uint32_t generation) {
  tc_item item = tc_payload_item(PB_TracePacket_ftrace_events, 0, tc_buf_view(&self->content));
  item.flags = TC_ITEM_HAS_NO_TIME;
  item.generation = generation;
  self->envelope.size = 0;
  if (generation) {
    item.origin = tc_generations_get(&self->divider->generations, generation)->sequence_id;
    tc_put_varint_field(&self->envelope, PB_TracePacket_trusted_packet_sequence_id, item.origin);
  }
  item.envelope = tc_buf_view(&self->envelope);
  tc_write_payload(self, &item, self->start_ns, item.bytes);
  self->content.size = 0;
}

static void flush_bundle(tc_item_writer *self, uint32_t cpu) {
  cpu_bundle *bundle = &self->cpus.items[cpu];
  if (!bundle->bytes) return;
  tc_put_varint_field(&self->content, PB_FtraceEventBundle_cpu, cpu);
  tc_buf_put(&self->content, tc_buf_view(&bundle->events));
  if (bundle->rows[TC_SCHED_SWITCH].count || bundle->rows[TC_SCHED_WAKING].count)
    tc_sched_columns_write(bundle->rows, &self->content);
  write_bundle_content(self, bundle->generation);
  if (bundle->generation) tc_generations_release(&self->divider->generations, bundle->generation);
  tc_arena_reset(self->ctx, &bundle->comms);
  self->bundle_bytes -= bundle->bytes;
  bundle->events.size = bundle->bytes = 0;
  bundle->generation = bundle->rows[TC_SCHED_SWITCH].count = bundle->rows[TC_SCHED_WAKING].count = 0;
}

static cpu_bundle *need_bundle(tc_item_writer *self, uint32_t cpu) {
  while (self->cpus.count <= cpu) {
    if (!TC_VEC_PUSH(self->ctx, &self->cpus, (cpu_bundle){tc_buf_make(self->ctx), .running_tid = -1})) return NULL;
  }
  return &self->cpus.items[cpu];
}

static void charge(tc_item_writer *self, uint32_t cpu, size_t bytes) {
  cpu_bundle *bundle = &self->cpus.items[cpu];
  if (!bundle->bytes) bytes += BUNDLE_BYTES;
  bundle->bytes += bytes;
  self->bundle_bytes += bytes;
  if (bundle->bytes > FULL_BUNDLE_BYTES) flush_bundle(self, cpu);
}

void tc_write_kernel_event(tc_item_writer *self, uint32_t cpu, uint32_t generation, int64_t ts_ns, int64_t tid,
                           tc_str fields) {
  cpu_bundle *bundle = need_bundle(self, cpu);
  if (!bundle) return;
  if (generation && generation != bundle->generation) {
    tc_generations_hold(&self->divider->generations, generation);
    if (bundle->generation) flush_bundle(self, cpu);
    bundle->generation = generation;
  }
  size_t before = bundle->events.size;
  tc_nested event = tc_put_open(&bundle->events, PB_FtraceEventBundle_event);
  tc_put_varint_field(&bundle->events, PB_FtraceEvent_timestamp, boot_time_of(self, ts_ns));
  if (tid >= 0) tc_put_varint_field(&bundle->events, PB_FtraceEvent_pid, (uint64_t)tid);
  tc_put_fields_except(&bundle->events, fields,
                       TC_FIELD_BIT(PB_FtraceEvent_timestamp) | TC_FIELD_BIT(PB_FtraceEvent_pid));
  tc_put_close(&bundle->events, event);
  charge(self, cpu, bundle->events.size - before);
}

void tc_write_sched_row(tc_item_writer *self, uint32_t cpu, int64_t ts_ns, const tc_sched_event *event) {
  cpu_bundle *bundle = need_bundle(self, cpu);
  if (!bundle) return;
  tc_sched_rows *rows = &bundle->rows[event->kind];
  tc_sched_row row = event->row;
  row.of[TC_SCHED_TIME] = boot_time_of(self, ts_ns);
  // A column holds rising times, and the flags of all its rows or of none.
  bool fits = !rows->count || (TC_VEC_LAST(rows).has_flags == row.has_flags &&
                               TC_VEC_LAST(rows).of[TC_SCHED_TIME] <= row.of[TC_SCHED_TIME]);
  if (!fits) flush_bundle(self, cpu);
  row.comm = tc_arena_copy(self->ctx, &bundle->comms, row.comm);
  if (event->kind == TC_SCHED_SWITCH) bundle->running_tid = (int32_t)row.of[TC_SCHED_PID];
  if (TC_VEC_PUSH(self->ctx, rows, row)) charge(self, cpu, ROW_BYTES + row.comm.size);
}

int32_t tc_written_running_tid(const tc_item_writer *self, uint32_t cpu) {
  return cpu < self->cpus.count ? self->cpus.items[cpu].running_tid : -1;
}

void tc_write_settling_time(tc_item_writer *self, int64_t ts_ns) {
  tc_put_varint_field(&self->content, PB_FtraceEventBundle_cpu, self->divider->lowest_cpu);
  tc_put_varint_field(&self->content, PB_FtraceEventBundle_last_read_event_timestamp, boot_time_of(self, ts_ns));
  tc_put_varint_field(&self->content, PB_FtraceEventBundle_previous_bundle_end_timestamp, boot_time_of(self, ts_ns));
  write_bundle_content(self, 0);
}

void tc_item_writer_flush(tc_item_writer *self) {
  for (uint32_t cpu = 0; cpu < self->cpus.count; cpu++) flush_bundle(self, cpu);
}

size_t tc_item_writer_pending_bytes(const tc_item_writer *self) { return self->bundle_bytes + self->tree.size; }

// ---- Pieces

void tc_item_writer_start(tc_item_writer *self, uint32_t piece, int64_t start_ns) {
  self->piece = piece;
  self->start_ns = start_ns;
  self->state_names.size = 0;
  self->content_hash = self->divider->original_uuid;
  for (uint32_t cpu = 0; cpu < self->cpus.count; cpu++) self->cpus.items[cpu].running_tid = -1;
  tc_names_start(&self->names, piece, start_ns, &self->tree);
}

// The Perfetto UI caches a trace by its uuid, so each different piece needs its own.
static void write_uuid(tc_item_writer *self) {
  // These bits mark it as a uuid of version 8, which is made in a way of one's own.
  uint64_t high = (tc_key_add(self->content_hash, self->divider->original_uuid) & ~(uint64_t)0xf000) | 0x8000;
  uint64_t low = self->content_hash >> 2 | (uint64_t)1 << 63;
  tc_nested uuid = tc_put_open(&self->packet, PB_TracePacket_trace_uuid);
  tc_put_varint_field(&self->packet, PB_TraceUuid_msb, high);
  tc_put_varint_field(&self->packet, PB_TraceUuid_lsb, low);
  tc_put_close(&self->packet, uuid);
  emit(self, &self->packet);
}

void tc_item_writer_finish(tc_item_writer *self) {
  tc_item_writer_flush(self);
  write_start_tree(self);
  write_uuid(self);
  tc_packer_flush(self->packer);
}
