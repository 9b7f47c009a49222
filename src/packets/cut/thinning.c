#include "packets/cut/thinning.h"

#include "input/kernel/marker_parser.h"
#include "packets/cut/item.h"
#include "packets/sched_columns.h"
#include "wire/encode.h"

// The first bundles stay whole. Tracing starts somewhere inside those, and the first event after that counts.
enum { WHOLE_BYTES = 1 << 20, WHOLE_BUNDLES_PER_CPU = 4 };
// A fact that is pushed out of its slot is merely passed on again.
enum { SLOTS = 1 << 15 };

typedef enum { NAME_OF_THREAD, PROCESS_OF_THREAD, PROCESS_EXISTS, FACT_KINDS } fact_kind;

struct tc_thinning {
  tc_ctx *ctx;
  uint64_t bundle_bytes;
  uint8_t whole_bundles[TC_MAX_CPUS];
  bool has_seen_disorder;
  // Hashes of the facts that have been passed on, by the id that they are about.
  uint32_t facts[FACT_KINDS][SLOTS];
  tc_kernel_event marker_source;
  tc_compact_sched compact;
  TC_VEC(uint64_t) comm_hashes;
  tc_sched_rows rows[TC_SCHED_KINDS];
  tc_buf packet;
};

tc_thinning *tc_thinning_create(tc_ctx *ctx) {
  tc_thinning *self = TC_NEW(ctx, tc_thinning);
  if (!self) return NULL;
  self->ctx = ctx;
  self->packet = tc_buf_make(ctx);
  return self;
}

bool tc_thinning_saw_order(const tc_thinning *self) { return !self->has_seen_disorder; }

TC_INLINE bool is_news(tc_thinning *self, fact_kind kind, uint64_t id, uint64_t fact) {
  uint32_t *slot = &self->facts[kind][id % SLOTS], hash = (uint32_t)tc_key_add(fact, id << 32) | 1;
  bool is_new = *slot != hash;
  *slot = hash;
  return is_new;
}

static bool forget_thread(tc_thinning *self, tc_str payload, uint32_t tid_field) {
  uint64_t tid = tc_find_field(payload, tid_field).value;
  for (int kind = 0; kind < FACT_KINDS; kind++) self->facts[kind][tid % SLOTS] = 0;
  return true;
}

static bool switch_has_news(tc_thinning *self, tc_str payload) {
  uint64_t tid = 0;
  tc_str comm = {0};
  tc_cursor cursor = tc_cursor_over(payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == PB_SchedSwitchFtraceEvent_next_pid) tid = field.value;
    if (field.number == PB_SchedSwitchFtraceEvent_next_comm) comm = field.bytes;
  }
  return tid && is_news(self, NAME_OF_THREAD, tid, tc_str_hash(comm, 0));
}

TC_INLINE bool has_news(tc_thinning *self, const tc_bundle_event *event) {
  tc_str payload = event->payload.bytes;
  switch (event->payload.number) {
    // NOLINTBEGIN(bugprone-branch-clone): the numbers happen to be equal
    case PB_FtraceEvent_task_newtask: return forget_thread(self, payload, PB_TaskNewtaskFtraceEvent_pid);
    case PB_FtraceEvent_task_rename: return forget_thread(self, payload, PB_TaskRenameFtraceEvent_pid);
    case PB_FtraceEvent_sched_process_free: return forget_thread(self, payload, PB_SchedProcessFreeFtraceEvent_pid);
    // NOLINTEND(bugprone-branch-clone)
    case PB_FtraceEvent_sched_switch: return switch_has_news(self, payload);
    default: break;
  }
  tc_marker marker;
  self->marker_source.number = event->payload.number;
  self->marker_source.payload = payload;
  if (!tc_marker_parse(&self->marker_source, &marker) || !marker.pid) return false;
  if (marker.kind == 'B' || marker.kind == 'E' || marker.kind == 'I') {
    return is_news(self, PROCESS_OF_THREAD, event->pid, (uint32_t)marker.pid);
  }
  return is_news(self, PROCESS_EXISTS, (uint32_t)marker.pid, 0);
}

// Keeps the first and the last event too.
TC_NOINLINE static void thin_events(tc_thinning *self, tc_cursor events) {
  tc_str unwritten = {0};
  uint64_t latest = 0;
  bool is_first = true;
  for (tc_bundle_event event; tc_bundle_next_event(&events, &event); is_first = false) {
    self->has_seen_disorder |= event.timestamp < latest;
    latest = event.timestamp;
    unwritten = event.whole_field;
    if (!has_news(self, &event) && !is_first) continue;
    tc_buf_put(&self->packet, unwritten);
    unwritten.size = 0;
  }
  tc_buf_put(&self->packet, unwritten);
}

// Keeps the first two rows and the last one too. A CPU's very first switch is no event.
TC_NOINLINE static void thin_rows(tc_thinning *self, tc_sched_kind kind) {
  tc_cursor *columns = self->compact.columns[kind];
  self->rows[kind].count = 0;
  tc_sched_row row = {0};
  for (uint32_t count = 0; tc_sched_next_row(columns, self->comm_hashes.count, row.of); count++) {
    uint64_t tid = row.of[TC_SCHED_PID], comm = row.of[TC_SCHED_COMM];
    bool names_thread =
        kind == TC_SCHED_SWITCH && tid && is_news(self, NAME_OF_THREAD, tid, self->comm_hashes.items[comm]);
    if (!names_thread && count >= 2 && !tc_cursor_is_done(&columns[TC_SCHED_TIME])) continue;
    row.comm = self->compact.comms.items[comm];
    TC_VEC_PUSH(self->ctx, &self->rows[kind], row);
  }
}

static void thin_bundle(tc_thinning *self, tc_str bytes) {
  tc_bundle bundle = tc_bundle_read(bytes);
  tc_compact_sched_read(self->ctx, bundle.compact, &self->compact);
  self->comm_hashes.count = 0;
  for (uint32_t index = 0; index < self->compact.comms.count; index++) {
    TC_VEC_PUSH(self->ctx, &self->comm_hashes, tc_str_hash(self->compact.comms.items[index], 0));
  }
  size_t start = self->packet.size;
  tc_nested thinned = tc_put_open(&self->packet, PB_TracePacket_ftrace_events);
  tc_put_fields_except(&self->packet, bytes, TC_BUNDLE_EVENT_FIELDS);
  thin_events(self, bundle.events);
  for (tc_sched_kind kind = 0; kind < TC_SCHED_KINDS; kind++) thin_rows(self, kind);
  if (bundle.compact_parts) tc_sched_columns_write(self->rows, &self->packet);
  tc_put_close(&self->packet, thinned);

  // A damaged bundle stays whole too, so that the pipeline reports it.
  bool is_sound = bundle.has_cpu && bundle.is_well_formed && !self->compact.odd_columns;
  for (tc_sched_kind kind = 0; kind < TC_SCHED_KINDS; kind++) {
    is_sound &= tc_cursor_is_done(&self->compact.columns[kind][TC_SCHED_TIME]);
  }
  self->bundle_bytes += bytes.size;
  if (is_sound && self->bundle_bytes > WHOLE_BYTES && self->whole_bundles[bundle.cpu] == WHOLE_BUNDLES_PER_CPU) return;
  if (is_sound && self->whole_bundles[bundle.cpu] < WHOLE_BUNDLES_PER_CPU) self->whole_bundles[bundle.cpu]++;
  self->packet.size = start;
  tc_put_bytes_field(&self->packet, PB_TracePacket_ftrace_events, bytes);
}

tc_str tc_thinning_apply(tc_thinning *self, const tc_packet *packet) {
  bool has_bundle = false;
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    has_bundle |= packet->payloads[index].number == PB_TracePacket_ftrace_events;
  }
  if (!has_bundle) return packet->bytes;
  self->packet.size = 0;
  TC_EACH_FIELD(field, packet->bytes) {
    if (field.number == PB_TracePacket_ftrace_events) {
      thin_bundle(self, field.bytes);
    } else {
      tc_put_field(&self->packet, &field);
    }
  }
  return tc_buf_view(&self->packet);
}
