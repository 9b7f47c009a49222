#include "input/perfetto/sequences.h"

#include "base/limits.h"
#include "fields.h"

static const tc_anomaly PACKET_LOSS = {"packet_loss", "places where the recorder lost packets"};
static const tc_anomaly WITHOUT_STATE = {"packet_without_state",
                                         "packets whose sequence state was lost or overwritten, skipped"};

// Every kind of interned entry has these numbers.
enum { IID_FIELD = PB_InternedString_iid, TEXT_FIELD = PB_InternedString_str };

tc_sequences *tc_sequences_create(tc_ctx *ctx, uint64_t wanted_tables) {
  tc_sequences *sequences = TC_NEW(ctx, tc_sequences);
  if (!sequences) return NULL;
  *sequences = (tc_sequences){.ctx = ctx, .clocks = tc_clocks_create(ctx), .wanted_tables = wanted_tables};
  return sequences->clocks && TC_VEC_PUSH(ctx, &sequences->greatest_ns, 0) ? sequences : NULL;
}

static tc_sequence *need_sequence(tc_sequences *sequences, uint32_t id, uint32_t machine_id, bool *is_new) {
  tc_ctx *ctx = sequences->ctx;
  if (machine_id || sequences->machine) {
    uint32_t machine = tc_clocks_enter_machine(sequences->clocks, machine_id);
    if (machine == sequences->greatest_ns.count && !TC_VEC_PUSH(ctx, &sequences->greatest_ns, 0)) return NULL;
    sequences->machine = machine;
  }
  uint32_t known = tc_map_get(&sequences->index_by_id, id, machine_id);
  if (known) return sequences->all.items[known - 1];
  if (sequences->all.count == TC_MAX_SEQUENCES) {
    tc_fail(ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d sequences", TC_MAX_SEQUENCES);
    return NULL;
  }
  tc_sequence *sequence = TC_NEW(ctx, tc_sequence);
  if (!sequence || !TC_VEC_PUSH(ctx, &sequences->all, sequence)) return NULL;
  *sequence = (tc_sequence){id, machine_id, .index = sequences->all.count - 1};
  tc_map_set(ctx, &sequences->index_by_id, id, machine_id, sequences->all.count);
  *is_new = true;
  return sequence;
}

static void clear(tc_ctx *ctx, tc_sequence *sequence) {
  tc_arena_reset(ctx, &sequence->arena);
  tc_map_free(ctx, &sequence->entry_by_iid);
  sequence->entries.count = 0;
  sequence->defaults = TC_STR("");
  sequence->default_clock = 0;
  sequence->generation++;
}

void tc_sequence_intern(tc_ctx *ctx, tc_sequence *sequence, uint32_t table, tc_str message) {
  uint64_t iid = 0;
  tc_str before_iid = message, after_iid = {0};
  tc_cursor cursor = tc_cursor_over(message);
  tc_field field;
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    if (field.number != IID_FIELD) continue;
    iid = field.value;
    before_iid = tc_str_between(message.data, start);
    after_iid = tc_str_between(cursor.at, cursor.end);
    break;
  }
  uint32_t *index = tc_map_entry(ctx, &sequence->entry_by_iid, iid, table);
  if (!index || *index) return;
  uint8_t *copy = tc_arena_alloc(ctx, &sequence->arena, before_iid.size + after_iid.size);
  if (!copy) return;
  tc_str content =
      tc_str_between(copy, tc_copy(tc_copy(copy, before_iid.data, before_iid.size), after_iid.data, after_iid.size));
  if (TC_VEC_PUSH(ctx, &sequence->entries, (tc_interned){content, tc_find_field(content, TEXT_FIELD).bytes, 0})) {
    *index = sequence->entries.count;
  }
}

static void set_defaults(tc_sequences *sequences, tc_sequence *sequence, tc_str defaults) {
  if (tc_str_equals(defaults, sequence->defaults)) return;
  sequence->defaults = tc_arena_copy(sequences->ctx, &sequence->arena, defaults);
  uint32_t clock_id = (uint32_t)tc_find_field(defaults, PB_TracePacketDefaults_timestamp_clock_id).value;
  sequence->default_clock = clock_id ? tc_clocks_find(sequences->clocks, clock_id, sequence->id) : 0;
  sequence->revision++;
}

// Returns whether the packet is a clock snapshot.
static bool apply_payloads(tc_sequences *sequences, tc_sequence *sequence, const tc_packet *packet) {
  bool is_snapshot = false;
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    const tc_payload *payload = &packet->payloads[index];
    if (payload->number == PB_TracePacket_trace_packet_defaults) {
      set_defaults(sequences, sequence, payload->bytes);
    } else if (payload->number == PB_TracePacket_clock_snapshot) {
      tc_clocks_add_snapshot(sequences->clocks, payload->bytes, sequence->id);
      is_snapshot = true;
    } else if (payload->number == PB_TracePacket_remote_clock_sync) {
      tc_clocks_add_remote_sync(sequences->clocks, payload->bytes);
    } else if (payload->number == PB_TracePacket_interned_data && sequence->is_valid) {
      TC_EACH_FIELD(entry, payload->bytes) {
        if (entry.number < 64 && sequences->wanted_tables >> entry.number & 1) {
          tc_sequence_intern(sequences->ctx, sequence, entry.number, entry.bytes);
        }
      }
    }
  }
  return is_snapshot;
}

static tc_time time_of(tc_sequences *sequences, const tc_sequence *sequence, const tc_packet *packet) {
  uint32_t clock =
      packet->clock_id ? tc_clocks_find(sequences->clocks, packet->clock_id, sequence->id) : sequence->default_clock;
  tc_time time =
      clock ? tc_clocks_read(sequences->clocks, clock, packet->timestamp) : tc_known_time((int64_t)packet->timestamp);
  int64_t *greatest_ns = &sequences->greatest_ns.items[sequences->machine];
  if (time.state == TC_TIME_KNOWN && time.ns > *greatest_ns) *greatest_ns = time.ns;
  return time;
}

tc_sequence *tc_sequences_enter(tc_sequences *sequences, const tc_packet *packet, tc_time *time) {
  tc_sequence *sequence = sequences->latest;
  bool is_new = false;
  if (!sequence || sequence->id != packet->sequence_id || sequence->machine_id != packet->machine_id) {
    sequence = sequences->latest = need_sequence(sequences, packet->sequence_id, packet->machine_id, &is_new);
    if (!sequence) return NULL;
  }
  // The recorder also sets the flag on the first packet of every sequence.
  if (packet->follows_loss && !is_new) tc_count(sequences->ctx, &PACKET_LOSS);
  if (packet->clears_state || packet->follows_loss) {
    if (packet->clears_state) clear(sequences->ctx, sequence);
    sequence->is_valid = packet->clears_state;
    sequence->breaks++;
    sequence->revision += packet->clears_state;
  }
  bool is_snapshot = apply_payloads(sequences, sequence, packet);
  if (!sequence->is_valid && packet->needs_state) {
    tc_count(sequences->ctx, &WITHOUT_STATE);
    return NULL;
  }
  // A snapshot's own timestamp must not move the incremental clock that it has just set.
  *time = packet->has_timestamp && !is_snapshot ? time_of(sequences, sequence, packet)
                                                : tc_known_time(sequences->greatest_ns.items[sequences->machine]);
  return sequence;
}

bool tc_tracing_started(tc_clocks *clocks, const tc_sequence *sequence, const tc_packet *packet, tc_str service_event,
                        tc_time *time) {
  if (!tc_find_field(service_event, PB_TracingServiceEvent_tracing_started).value) return false;
  // The service names no clock, and reads BOOTTIME whatever the trace's clock is.
  if (packet->has_timestamp && !packet->clock_id && !sequence->default_clock)
    *time = tc_clocks_convert(clocks, tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, 0), time->ns);
  return time->state == TC_TIME_KNOWN;
}
