#include "packets/compactor.h"

#include "base/limits.h"
#include "base/map.h"
#include "fields.h"
#include "packets/sched_columns.h"
#include "wire/encode.h"

static const tc_anomaly BIG_BUNDLE = {"bundle_too_big", "ftrace bundles past the limit of 4 MiB, copied as they are"};
static const tc_anomaly LATE_PACKET = {
    "late_packet", "packets that come too late in the file, so that some compacted events may read back differently"};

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
  tc_str field_bytes;
  bool is_timed;
  bool has_emitter;
  uint64_t emitter;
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
  bool keeps_early_events;
  // The earliest switch that was taken to be seen by readers.
  uint64_t first_trusted_ns;
  tc_map valid_sequences;
  tc_map cpu_index;
  TC_VEC(cpu_state) cpus;
  TC_VEC(normal_event) events;
  tc_sched_rows old_rows[TC_SCHED_KINDS];
  tc_sched_rows new_rows[TC_SCHED_KINDS];
  tc_buf columns, bundle, packet;
};

tc_compactor *tc_compactor_create(tc_ctx *ctx) {
  tc_compactor *self = TC_NEW(ctx, tc_compactor);
  if (!self) return NULL;
  self->ctx = ctx;
  self->first_trusted_ns = UINT64_MAX;
  self->columns = self->bundle = self->packet = tc_buf_make(ctx);
  return self;
}

// A bundle's fields other than its events, by number.
typedef struct {
  tc_field fields[PB_FtraceEventBundle_previous_bundle_end_timestamp + 1];
  uint32_t compact_parts;
  bool is_well_formed;
} bundle_head;

static bundle_head head_of(tc_str bundle) {
  bundle_head head = {0};
  tc_cursor cursor = tc_cursor_over(bundle);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number < TC_COUNT_OF(head.fields)) head.fields[field.number] = field;
    head.compact_parts += field.number == PB_FtraceEventBundle_compact_sched;
  }
  head.is_well_formed = tc_cursor_is_done(&cursor);
  return head;
}

// NULL if readers drop the bundle.
static cpu_state *cpu_of(tc_compactor *self, const tc_packet *packet, const bundle_head *head, bool *is_new) {
  const tc_field *number = &head->fields[PB_FtraceEventBundle_cpu];
  if (!number->number || number->value >= TC_MAX_CPUS) return NULL;
  uint64_t machine = tc_find_field(packet->bytes, PB_TracePacket_machine_id).value;
  uint32_t index = tc_map_get(&self->cpu_index, machine, number->value);
  *is_new = !index;
  if (*is_new) {
    if (self->cpus.count == MAX_CPUS_OF_ALL_MACHINES || !TC_VEC_PUSH(self->ctx, &self->cpus, (cpu_state){0}))
      return NULL;
    index = self->cpus.count;
    tc_map_set(self->ctx, &self->cpu_index, machine, number->value, index);
  }
  cpu_state *cpu = &self->cpus.items[index - 1];
  const tc_field *boot = &head->fields[PB_FtraceEventBundle_boot_timestamp];
  if (boot->number) cpu->linked_offset = boot->value - head->fields[PB_FtraceEventBundle_ftrace_timestamp].value;
  cpu->clock_offset = head->fields[PB_FtraceEventBundle_ftrace_clock].value ? cpu->linked_offset : 0;
  return cpu;
}

static uint64_t trusted_from_ns(const tc_compactor *self) {
  return TC_MAX(self->keeps_early_events ? 0 : self->started_ns, self->settled_ns);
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

static void preview_times(cpu_state *cpu, tc_str bundle, tc_str compact_sched) {
  uint64_t before_bundle_ns = cpu->latest_previewed_ns, timestamp = 0;
  TC_EACH_FIELD(event, bundle) {
    tc_field time =
        tc_find_field(event.number == PB_FtraceEventBundle_event ? event.bytes : TC_STR(""), PB_FtraceEvent_timestamp);
    if (time.number) preview_time(cpu, time.value, cpu->latest_previewed_ns);
  }
  tc_cursor deltas =
      tc_cursor_over(tc_find_field(compact_sched, PB_FtraceEventBundle_CompactSched_switch_timestamp).bytes);
  for (uint64_t delta; tc_cursor_varint(&deltas, &delta);) preview_time(cpu, timestamp += delta, before_bundle_ns);
}

static void preview_bundle(tc_compactor *self, const tc_packet *packet, tc_str bundle) {
  bundle_head head = head_of(bundle);
  bool is_new = false;
  cpu_state *cpu = cpu_of(self, packet, &head, &is_new);
  if (!cpu) return;
  preview_times(cpu, bundle, head.fields[PB_FtraceEventBundle_compact_sched].bytes);
  uint64_t end = TC_MAX(head.fields[PB_FtraceEventBundle_previous_bundle_end_timestamp].value,
                        head.fields[PB_FtraceEventBundle_last_read_event_timestamp].value);
  if (is_new && end) self->settled_ns = TC_MAX(self->settled_ns, end + cpu->clock_offset);
}

void tc_compactor_preview(tc_compactor *self, const tc_packet *packet) {
  uint64_t before = trusted_from_ns(self);
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number == PB_TracePacket_ftrace_events) {
      preview_bundle(self, packet, payload->bytes);
    } else if (payload->number == PB_TracePacket_ftrace_stats) {
      self->keeps_early_events |= tc_find_field(payload->bytes, PB_FtraceStats_preserve_ftrace_buffer).value != 0;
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
  event->prev_pid = fields[SWITCH(prev_pid)].value;
  event->prev_prio = fields[SWITCH(prev_prio)].value;
  event->prev_comm = fields[SWITCH(prev_comm)].bytes;
  event->row.pid = fields[SWITCH(next_pid)].value;
  event->row.prio = fields[SWITCH(next_prio)].value;
  event->row.comm = fields[SWITCH(next_comm)].bytes;
  event->row.detail = fields[SWITCH(prev_state)].value;
}

static void read_waking(normal_event *event, tc_str payload) {
  const uint32_t all = 1 << WAKING(comm) | 1 << WAKING(pid) | 1 << WAKING(prio) | 1 << WAKING(target_cpu);
  tc_field fields[PAYLOAD_FIELDS] = {0};
  uint32_t present = split_payload(payload, fields, 1 << WAKING(comm));
  // Kernels that have this field always set it to 1, so it has no column.
  if (fields[WAKING(success)].value == 1) present ^= 1 << WAKING(success);
  event->is_regular &= present == all;
  event->row.pid = fields[WAKING(pid)].value;
  event->row.prio = fields[WAKING(prio)].value;
  event->row.comm = fields[WAKING(comm)].bytes;
  event->row.detail = fields[WAKING(target_cpu)].value;
}

static normal_event read_event(tc_str field_bytes, tc_str message) {
  normal_event event = {field_bytes, .kind = TC_SCHED_KINDS};
  tc_str payload = {0};
  uint32_t other_fields = 0;
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_FtraceEvent_timestamp) {
      event.is_timed = true;
      event.row.timestamp = field.value;
    } else if (field.number == PB_FtraceEvent_pid) {
      event.has_emitter = true;
      event.emitter = field.value;
    } else if (field.number == PB_FtraceEvent_common_flags) {
      event.row.has_flags = true;
      event.row.flags = field.value;
    } else {
      other_fields++;
      if (field.number != PB_FtraceEvent_sched_switch && field.number != PB_FtraceEvent_sched_waking) continue;
      event.kind = field.number == PB_FtraceEvent_sched_switch ? TC_SCHED_SWITCH : TC_SCHED_WAKING;
      payload = field.bytes;
    }
  }
  event.is_regular = other_fields == 1 && tc_cursor_is_done(&cursor);
  if (event.kind == TC_SCHED_SWITCH) read_switch(&event, payload);
  if (event.kind == TC_SCHED_WAKING) read_waking(&event, payload);
  return event;
}

// ---- One bundle

// Sorts out the bundle: its events go to `events`, and all but those and the columns to `bundle`.
static void split_bundle(tc_compactor *self, tc_str bundle) {
  self->events.count = 0;
  self->bundle.size = 0;
  tc_cursor cursor = tc_cursor_over(bundle);
  tc_field field;
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    tc_str field_bytes = tc_str_between(start, cursor.at);
    if (field.number == PB_FtraceEventBundle_event) {
      TC_VEC_PUSH(self->ctx, &self->events, read_event(field_bytes, field.bytes));
    } else if (field.number != PB_FtraceEventBundle_compact_sched) {
      tc_buf_put(&self->bundle, field_bytes);
    }
  }
}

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
  uint64_t boot_ns = row->timestamp + cpu->clock_offset;
  if (boot_ns < cpu->latest_ns) {
    pass->is_out_of_order = true;
    pass->has_late_switch |= is_switch && boot_ns < pass->earlier_moved_ns;
  }
  cpu->latest_ns = TC_MAX(cpu->latest_ns, boot_ns);
  if (!is_switch) return;
  cpu->is_running_known = boot_ns >= trusted_from_ns(pass->compactor) && !is_tangled(cpu, boot_ns);
  if (cpu->is_running_known) pass->compactor->first_trusted_ns = TC_MIN(pass->compactor->first_trusted_ns, boot_ns);
  cpu->running_pid = row->pid;
  cpu->running_prio = row->prio;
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
      if (earliest && earliest->timestamp <= row->timestamp) continue;
      earliest = row;
      earliest_kind = kind;
    }
    if (!earliest || earliest->timestamp > until_ns) return;
    pass->next_old_row[earliest_kind]++;
    TC_VEC_PUSH(self->ctx, &self->new_rows[earliest_kind], *earliest);
    pass_event(pass, earliest, earliest_kind == TC_SCHED_SWITCH);
  }
}

static bool comes_back(const tc_compactor *self, const cpu_state *cpu, const normal_event *event) {
  if (event->kind == TC_SCHED_KINDS || !event->is_regular || !cpu->is_running_known) return false;
  uint64_t boot_ns = event->row.timestamp + cpu->clock_offset;
  // At equal times a reader takes compact events first, so only the first of them can move.
  if (event->emitter != cpu->running_pid || boot_ns <= cpu->latest_ns || is_tangled(cpu, boot_ns)) return false;
  if (event->kind == TC_SCHED_SWITCH) {
    return event->prev_pid == cpu->running_pid && event->prev_prio == cpu->running_prio &&
           tc_str_hash(event->prev_comm, 0) == cpu->running_comm_hash;
  }
  const tc_sched_rows *others = &(self->old_rows[event->kind].count ? self->old_rows : self->new_rows)[event->kind];
  return !others->count || others->items[0].has_flags == event->row.has_flags;
}

// Returns how many events moved. If any did, `bundle` holds the result.
static uint64_t rewrite_bundle(tc_compactor *self, cpu_state *cpu) {
  bundle_pass pass = {self, cpu, .earlier_moved_ns = cpu->latest_moved_ns};
  self->new_rows[TC_SCHED_SWITCH].count = self->new_rows[TC_SCHED_WAKING].count = 0;
  for (uint32_t index = 0; index < self->events.count; index++) {
    const normal_event *event = &self->events.items[index];
    bool is_read = event->is_timed && event->has_emitter;
    if (is_read) pass_old_rows(&pass, event->row.timestamp);
    if (is_read && comes_back(self, cpu, event)) {
      TC_VEC_PUSH(self->ctx, &self->new_rows[event->kind], event->row);
      cpu->latest_moved_ns = event->row.timestamp + cpu->clock_offset;
      pass.moved++;
    } else {
      tc_buf_put(&self->bundle, event->field_bytes);
    }
    if (is_read) pass_event(&pass, &event->row, event->kind == TC_SCHED_SWITCH);
  }
  pass_old_rows(&pass, UINT64_MAX);
  if (pass.has_late_switch) tc_count(self->ctx, &LATE_PACKET);
  if (pass.is_out_of_order) {
    cpu->is_running_known = false;
    cpu->latest_moved_ns = pass.earlier_moved_ns;
  }
  if (pass.is_out_of_order || !pass.moved) return 0;
  self->columns.size = 0;
  tc_sched_columns_write(self->new_rows, &self->columns);
  tc_put_bytes_field(&self->bundle, PB_FtraceEventBundle_compact_sched, tc_buf_view(&self->columns));
  return pass.moved;
}

static uint64_t try_bundle(tc_compactor *self, const tc_packet *packet, tc_str bundle) {
  bundle_head head = head_of(bundle);
  bool is_new;
  cpu_state *cpu = cpu_of(self, packet, &head, &is_new);
  if (!cpu) return 0;
  if (bundle.size > MAX_BUNDLE_BYTES) tc_count(self->ctx, &BIG_BUNDLE);
  if (bundle.size > MAX_BUNDLE_BYTES || !head.is_well_formed || head.compact_parts > 1 ||
      !tc_sched_columns_read(self->ctx, head.fields[PB_FtraceEventBundle_compact_sched].bytes, self->old_rows)) {
    cpu->is_running_known = false;
    return 0;
  }
  split_bundle(self, bundle);
  uint64_t moved = rewrite_bundle(self, cpu);
  return self->bundle.size < bundle.size ? moved : 0;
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
