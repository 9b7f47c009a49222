#include "packets/compactor.h"

#include "base/map.h"
#include "packets/sched_columns.h"
#include "wire/encode.h"

static const tc_anomaly BIG_BUNDLE = {"bundle_too_big", "ftrace bundles past the limit of 4 MiB, copied as they are",
                                      TC_NOTE};
static const tc_anomaly LATE_PACKET = {
    "late_packet", "packets that come too late in the file, so that some compacted events may read back differently",
    TC_CAVEAT};

enum { MAX_BUNDLE_BYTES = 4 << 20, MAX_CPUS_OF_ALL_MACHINES = 16 * TC_MAX_CPUS, MAX_TANGLES = 16 };

typedef struct {
  uint64_t from_ns, to_ns;
} time_range;

// Its times are in BOOTTIME, since the clock may change from one bundle to the next.
typedef struct {
  // To BOOTTIME, from the last other clock that a bundle linked to it, and from that of the current bundle.
  uint64_t linked_offset;
  uint64_t clock_offset;
  // Where the preview found that file order is not time order, so that it does not tell what is running.
  uint64_t latest_previewed_ns;
  time_range tangles[MAX_TANGLES];
  uint32_t tangle_count;
  // Of the latest event, and of the latest that was moved.
  uint64_t latest_ns;
  uint64_t latest_moved_ns;
  bool is_running_known;
  uint64_t running_pid;
  uint64_t running_prio;
  uint64_t running_comm_hash;
} cpu_state;

typedef struct {
  // TC_SCHED_KINDS for any other event.
  tc_sched_kind kind;
  tc_sched_row row;
  // It has every field that the columns give back, and no other.
  bool is_regular;
  uint64_t prev_pid;
  uint64_t prev_prio;
  tc_str prev_comm;
} normal_event;

struct tc_compactor {
  tc_ctx *ctx;
  // Readers ignore a normal switch before either of these times, in BOOTTIME.
  uint64_t started_ns;
  uint64_t settled_ns;
  tc_ftrace_stats stats;
  // The earliest switch that was taken to be seen by readers.
  uint64_t first_trusted_ns;
  tc_map valid_sequences;
  tc_map cpu_index;
  TC_VEC(cpu_state) cpus;
  tc_compact_sched compact;
  tc_sched_rows old_rows[TC_SCHED_KINDS];
  tc_sched_rows new_rows[TC_SCHED_KINDS];
  tc_buf bundle, packet;
};

tc_compactor *tc_compactor_create(tc_ctx *ctx) {
  tc_compactor *self = TC_NEW(ctx, tc_compactor);
  if (!self) return NULL;
  self->ctx = ctx;
  self->first_trusted_ns = UINT64_MAX;
  self->bundle = self->packet = tc_buf_make(ctx);
  return self;
}

// NULL if readers drop the bundle.
static cpu_state *cpu_of(tc_compactor *self, const tc_packet *packet, const tc_bundle *bundle, bool *is_new) {
  if (!bundle->has_cpu) return NULL;
  uint64_t machine = tc_find_field(packet->bytes, PB_TracePacket_machine_id).value;
  uint32_t index = tc_map_get(&self->cpu_index, machine, bundle->cpu);
  *is_new = !index;
  if (*is_new) {
    if (self->cpus.count == MAX_CPUS_OF_ALL_MACHINES || !TC_VEC_PUSH(self->ctx, &self->cpus, (cpu_state){0}))
      return NULL;
    index = self->cpus.count;
    tc_map_set(self->ctx, &self->cpu_index, machine, bundle->cpu, index);
  }
  cpu_state *cpu = &self->cpus.items[index - 1];
  if (bundle->has_clock_link) cpu->linked_offset = bundle->boot_reading - bundle->own_reading;
  cpu->clock_offset = bundle->clock ? cpu->linked_offset : 0;
  return cpu;
}

static uint64_t trusted_from_ns(const tc_compactor *self) {
  return TC_MAX(self->stats.preserves_buffer ? 0 : self->started_ns, self->settled_ns);
}

// `latest_ns` is that of the events before it in the file.
static void preview_time(cpu_state *cpu, uint64_t timestamp, uint64_t latest_ns) {
  uint64_t ns = timestamp + cpu->clock_offset;
  cpu->latest_previewed_ns = TC_MAX(cpu->latest_previewed_ns, ns);
  if (ns >= latest_ns) return;
  time_range *last = cpu->tangle_count ? &cpu->tangles[cpu->tangle_count - 1] : NULL;
  if (last && (ns <= last->to_ns || cpu->tangle_count == MAX_TANGLES)) {
    *last = (time_range){TC_MIN(last->from_ns, ns), TC_MAX(last->to_ns, latest_ns)};
  } else {
    cpu->tangles[cpu->tangle_count++] = (time_range){ns, latest_ns};
  }
}

static bool is_tangled(const cpu_state *cpu, uint64_t ns) {
  for (uint32_t index = 0; index < cpu->tangle_count; index++) {
    if (ns >= cpu->tangles[index].from_ns && ns <= cpu->tangles[index].to_ns) return true;
  }
  return false;
}

static void preview_bundle(tc_compactor *self, const tc_packet *packet, tc_str bytes) {
  tc_bundle bundle = tc_bundle_read(bytes);
  bool is_new = false;
  cpu_state *cpu = cpu_of(self, packet, &bundle, &is_new);
  if (!cpu) return;
  uint64_t before_bundle_ns = cpu->latest_previewed_ns, timestamp = 0;
  for (tc_bundle_event event; tc_bundle_next_event(&bundle.events, &event);) {
    if (event.has_timestamp) preview_time(cpu, event.timestamp, cpu->latest_previewed_ns);
  }
  tc_compact_sched_read(self->ctx, bundle.compact, &self->compact);
  tc_cursor deltas = self->compact.columns[TC_SCHED_SWITCH][TC_SCHED_TIME];
  for (uint64_t delta; tc_cursor_varint(&deltas, &delta);) preview_time(cpu, timestamp += delta, before_bundle_ns);
  if (is_new && bundle.start) self->settled_ns = TC_MAX(self->settled_ns, bundle.start + cpu->clock_offset);
}

void tc_compactor_preview(tc_compactor *self, const tc_packet *packet) {
  uint64_t before = trusted_from_ns(self);
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number == PB_TracePacket_ftrace_events) {
      preview_bundle(self, packet, payload->bytes);
    } else if (payload->number == PB_TracePacket_ftrace_stats) {
      tc_ftrace_stats_read(&self->stats, payload->bytes);
    } else if (payload->number == PB_TracePacket_service_event &&
               tc_find_field(payload->bytes, PB_TracingServiceEvent_tracing_started).value) {
      self->started_ns = TC_MAX(self->started_ns, packet->timestamp);
    }
  }
  if (trusted_from_ns(self) > TC_MAX(before, self->first_trusted_ns)) tc_count(self->ctx, &LATE_PACKET);
}

// ---- Normal events

enum { PAYLOAD_FIELDS = 8 };

// Returns a bit for each field number. Bit 0 stands for a malformed, unknown or repeated field.
static uint32_t split_payload(tc_str payload, tc_field fields[PAYLOAD_FIELDS], uint32_t string_fields) {
  uint32_t present = 0;
  tc_cursor cursor = tc_cursor_over(payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    uint32_t bit = field.number < PAYLOAD_FIELDS ? 1U << field.number : 1;
    bool is_odd = (present & bit) || field.type != (bit & string_fields ? TC_WIRE_BYTES : TC_WIRE_VARINT);
    present |= bit | is_odd;
    if (field.number < PAYLOAD_FIELDS) fields[field.number] = field;
  }
  return present | !tc_cursor_is_done(&cursor);
}

#define SWITCH(name) PB_SchedSwitchFtraceEvent_##name
#define WAKING(name) PB_SchedWakingFtraceEvent_##name

static void read_switch(normal_event *event, tc_str payload) {
  const uint32_t comms = 1 << SWITCH(prev_comm) | 1 << SWITCH(next_comm);
  const uint32_t all = comms | 1 << SWITCH(prev_pid) | 1 << SWITCH(prev_prio) | 1 << SWITCH(prev_state) |
                       1 << SWITCH(next_pid) | 1 << SWITCH(next_prio);
  tc_field fields[PAYLOAD_FIELDS] = {0};
  event->is_regular &= split_payload(payload, fields, comms) == all && !event->row.has_flags;
  event->kind = TC_SCHED_SWITCH;
  event->prev_pid = fields[SWITCH(prev_pid)].value;
  event->prev_prio = fields[SWITCH(prev_prio)].value;
  event->prev_comm = fields[SWITCH(prev_comm)].bytes;
  event->row.of[TC_SCHED_PID] = fields[SWITCH(next_pid)].value;
  event->row.of[TC_SCHED_PRIO] = fields[SWITCH(next_prio)].value;
  event->row.comm = fields[SWITCH(next_comm)].bytes;
  event->row.of[TC_SCHED_DETAIL] = fields[SWITCH(prev_state)].value;
}

static void read_waking(normal_event *event, tc_str payload) {
  const uint32_t all = 1 << WAKING(comm) | 1 << WAKING(pid) | 1 << WAKING(prio) | 1 << WAKING(target_cpu);
  tc_field fields[PAYLOAD_FIELDS] = {0};
  uint32_t present = split_payload(payload, fields, 1 << WAKING(comm));
  // Kernels that have this field always set it to 1, so it has no column.
  if (fields[WAKING(success)].value == 1) present ^= 1 << WAKING(success);
  event->is_regular &= present == all;
  event->kind = TC_SCHED_WAKING;
  event->row.of[TC_SCHED_PID] = fields[WAKING(pid)].value;
  event->row.of[TC_SCHED_PRIO] = fields[WAKING(prio)].value;
  event->row.comm = fields[WAKING(comm)].bytes;
  event->row.of[TC_SCHED_DETAIL] = fields[WAKING(target_cpu)].value;
}

static normal_event read_event(const tc_bundle_event *source) {
  normal_event event = {TC_SCHED_KINDS, .row.has_flags = source->has_flags, .is_regular = source->is_plain};
  event.row.of[TC_SCHED_TIME] = source->timestamp;
  event.row.of[TC_SCHED_FLAGS] = source->flags;
  if (source->payload.number == PB_FtraceEvent_sched_switch) read_switch(&event, source->payload.bytes);
  if (source->payload.number == PB_FtraceEvent_sched_waking) read_waking(&event, source->payload.bytes);
  return event;
}

// ---- One bundle

// The state of one pass through a bundle's events, in the order in which a reader takes them.
typedef struct {
  tc_compactor *compactor;
  cpu_state *cpu;
  uint32_t next_old_row[TC_SCHED_KINDS];
  uint64_t moved;
  bool is_out_of_order;
  bool has_late_switch;
  uint64_t earlier_moved_ns;
} bundle_pass;

static void pass_event(bundle_pass *pass, const tc_sched_row *row, bool is_switch) {
  cpu_state *cpu = pass->cpu;
  uint64_t boot_ns = row->of[TC_SCHED_TIME] + cpu->clock_offset;
  if (boot_ns < cpu->latest_ns) {
    pass->is_out_of_order = true;
    pass->has_late_switch |= is_switch && boot_ns < pass->earlier_moved_ns;
  }
  cpu->latest_ns = TC_MAX(cpu->latest_ns, boot_ns);
  if (!is_switch) return;
  cpu->is_running_known = boot_ns >= trusted_from_ns(pass->compactor) && !is_tangled(cpu, boot_ns);
  if (cpu->is_running_known) pass->compactor->first_trusted_ns = TC_MIN(pass->compactor->first_trusted_ns, boot_ns);
  cpu->running_pid = row->of[TC_SCHED_PID];
  cpu->running_prio = row->of[TC_SCHED_PRIO];
  cpu->running_comm_hash = tc_str_hash(row->comm, 0);
}

static void pass_old_rows(bundle_pass *pass, uint64_t until_ns) {
  tc_compactor *self = pass->compactor;
  for (;;) {
    const tc_sched_row *earliest = NULL;
    int earliest_kind = 0;
    for (int kind = 0; kind < TC_SCHED_KINDS; kind++) {
      if (pass->next_old_row[kind] == self->old_rows[kind].count) continue;
      const tc_sched_row *row = &self->old_rows[kind].items[pass->next_old_row[kind]];
      if (earliest && earliest->of[TC_SCHED_TIME] <= row->of[TC_SCHED_TIME]) continue;
      earliest = row;
      earliest_kind = kind;
    }
    if (!earliest || earliest->of[TC_SCHED_TIME] > until_ns) return;
    pass->next_old_row[earliest_kind]++;
    TC_VEC_PUSH(self->ctx, &self->new_rows[earliest_kind], *earliest);
    pass_event(pass, earliest, earliest_kind == TC_SCHED_SWITCH);
  }
}

static bool comes_back(const tc_compactor *self, const cpu_state *cpu, const normal_event *event, uint64_t emitter) {
  if (event->kind == TC_SCHED_KINDS || !event->is_regular || !cpu->is_running_known) return false;
  uint64_t boot_ns = event->row.of[TC_SCHED_TIME] + cpu->clock_offset;
  // At equal times a reader takes compact events first, so only the first of them can move.
  if (emitter != cpu->running_pid || boot_ns <= cpu->latest_ns || is_tangled(cpu, boot_ns)) return false;
  if (event->kind == TC_SCHED_SWITCH) {
    return event->prev_pid == cpu->running_pid && event->prev_prio == cpu->running_prio &&
           tc_str_hash(event->prev_comm, 0) == cpu->running_comm_hash;
  }
  // Either all wakings of a bundle have flags, or none has.
  const tc_sched_rows *others = &self->old_rows[TC_SCHED_WAKING];
  if (!others->count) others = &self->new_rows[TC_SCHED_WAKING];
  return !others->count || others->items[0].has_flags == event->row.has_flags;
}

// Returns how many events moved. If any did, `bundle` has been given the events and the columns.
static uint64_t rewrite_bundle(tc_compactor *self, cpu_state *cpu, tc_cursor events) {
  bundle_pass pass = {self, cpu, .earlier_moved_ns = cpu->latest_moved_ns};
  self->new_rows[TC_SCHED_SWITCH].count = self->new_rows[TC_SCHED_WAKING].count = 0;
  for (tc_bundle_event source; tc_bundle_next_event(&events, &source);) {
    normal_event event = read_event(&source);
    bool is_read = source.has_timestamp && source.has_pid;
    if (is_read) pass_old_rows(&pass, source.timestamp);
    if (is_read && comes_back(self, cpu, &event, source.pid)) {
      TC_VEC_PUSH(self->ctx, &self->new_rows[event.kind], event.row);
      cpu->latest_moved_ns = source.timestamp + cpu->clock_offset;
      pass.moved++;
    } else {
      tc_buf_put(&self->bundle, source.whole_field);
    }
    if (is_read) pass_event(&pass, &event.row, event.kind == TC_SCHED_SWITCH);
  }
  pass_old_rows(&pass, UINT64_MAX);
  if (pass.has_late_switch) tc_count(self->ctx, &LATE_PACKET);
  if (pass.is_out_of_order) {
    cpu->is_running_known = false;
    cpu->latest_moved_ns = pass.earlier_moved_ns;
  }
  if (pass.is_out_of_order || !pass.moved) return 0;
  tc_sched_columns_write(self->new_rows, &self->bundle);
  return pass.moved;
}

static uint64_t try_bundle(tc_compactor *self, const tc_packet *packet, tc_str bytes) {
  tc_bundle bundle = tc_bundle_read(bytes);
  bool is_new;
  cpu_state *cpu = cpu_of(self, packet, &bundle, &is_new);
  if (!cpu) return 0;
  if (bytes.size > MAX_BUNDLE_BYTES) tc_count(self->ctx, &BIG_BUNDLE);
  bool is_readable = bytes.size <= MAX_BUNDLE_BYTES && bundle.is_well_formed && bundle.compact_parts <= 1;
  if (is_readable) tc_compact_sched_read(self->ctx, bundle.compact, &self->compact);
  if (!is_readable || !tc_sched_columns_read(self->ctx, &self->compact, self->old_rows)) {
    cpu->is_running_known = false;
    return 0;
  }
  self->bundle.size = 0;
  tc_put_fields_except(&self->bundle, bytes, TC_BUNDLE_EVENT_FIELDS);
  uint64_t moved = rewrite_bundle(self, cpu, bundle.events);
  return self->bundle.size < bytes.size ? moved : 0;
}

static bool is_ignored_by_readers(tc_compactor *self, const tc_packet *packet) {
  if (packet->clears_state || packet->follows_loss) {
    tc_map_set(self->ctx, &self->valid_sequences, packet->sequence_id, 0, packet->clears_state);
  }
  return packet->needs_state && !tc_map_get(&self->valid_sequences, packet->sequence_id, 0);
}

tc_str tc_compactor_rewrite(tc_compactor *self, const tc_packet *packet, uint64_t *moved_events) {
  *moved_events = 0;
  self->packet.size = 0;
  if (is_ignored_by_readers(self, packet)) return TC_STR("");
  const uint8_t *copied_to = packet->bytes.data;
  tc_cursor cursor = tc_cursor_over(packet->bytes);
  tc_field field;
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    uint64_t moved = field.number == PB_TracePacket_ftrace_events ? try_bundle(self, packet, field.bytes) : 0;
    if (!moved) continue;
    *moved_events += moved;
    tc_buf_put(&self->packet, tc_str_between(copied_to, start));
    tc_put_bytes_field(&self->packet, field.number, tc_buf_view(&self->bundle));
    copied_to = cursor.at;
  }
  if (*moved_events) tc_buf_put(&self->packet, tc_str_between(copied_to, cursor.end));
  return tc_buf_view(&self->packet);
}
