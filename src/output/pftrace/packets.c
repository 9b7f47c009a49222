#include "output/pftrace/packets.h"

#include "fields.h"

enum { EVENT_SEQUENCE = 1, OTHER_SEQUENCE = 2 };
// A bit of `sequence_flags`, whose names the schema does not have.
enum { STATE_IS_CLEARED = 1 };
// The first id that belongs to a sequence.
enum { INCREMENTAL_CLOCK = PB_BuiltinClock_BUILTIN_CLOCK_MAX_ID + 1 };
// The overhead is counted without the sizes of pointers, so that all builds forget at the same event.
enum { MAX_INTERNED_BYTES = 8 << 20, BYTES_PER_ENTRY = 32 };

static tc_nested open_on(tc_buf *out, uint32_t sequence) {
  tc_nested packet = tc_put_open(out, PB_Trace_packet);
  tc_put_varint_field(out, PB_TracePacket_trusted_packet_sequence_id, sequence);
  return packet;
}

tc_nested tc_packet_open(tc_packet_writer *writer) {
  tc_nested packet = open_on(writer->out, OTHER_SEQUENCE + writer->machine_id);
  if (writer->machine_id) tc_put_varint_field(writer->out, PB_TracePacket_machine_id, writer->machine_id);
  return packet;
}

void tc_packet_write_first(tc_packet_writer *writer) {
  tc_nested packet = tc_packet_open(writer);
  tc_put_varint_field(writer->out, PB_TracePacket_sequence_flags, STATE_IS_CLEARED);
  tc_put_close(writer->out, packet);
}

static void put_clock(tc_buf *out, uint32_t id, uint64_t ts_ns) {
  tc_nested clock = tc_put_open(out, PB_ClockSnapshot_clocks);
  tc_put_varint_field(out, PB_ClockSnapshot_Clock_clock_id, id);
  tc_put_varint_field(out, PB_ClockSnapshot_Clock_timestamp, ts_ns);
  if (id == INCREMENTAL_CLOCK) tc_put_varint_field(out, PB_ClockSnapshot_Clock_is_incremental, true);
  tc_put_close(out, clock);
}

TC_NOINLINE static void start_afresh(tc_packet_writer *writer, uint64_t ts_ns) {
  tc_buf *out = writer->out;
  for (int table = 0; table < TC_INTERNING_TABLES; table++) tc_pool_free(out->ctx, &writer->tables[table]);
  writer->interned_bytes = 0;
  writer->new_entries.ctx = out->ctx;
  writer->is_started = true;
  writer->clock_ns = TC_MAX(writer->clock_ns, ts_ns);
  tc_nested packet = open_on(out, EVENT_SEQUENCE);
  tc_put_varint_field(out, PB_TracePacket_sequence_flags, STATE_IS_CLEARED);
  tc_nested defaults = tc_put_open(out, PB_TracePacket_trace_packet_defaults);
  tc_put_varint_field(out, PB_TracePacketDefaults_timestamp_clock_id, INCREMENTAL_CLOCK);
  tc_put_close(out, defaults);
  tc_nested snapshot = tc_put_open(out, PB_TracePacket_clock_snapshot);
  put_clock(out, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME, writer->clock_ns);
  put_clock(out, INCREMENTAL_CLOCK, writer->clock_ns);
  tc_put_close(out, snapshot);
  tc_put_close(out, packet);
}

uint8_t *tc_packet_open_event(tc_packet_writer *writer, int64_t ts_ns) {
  uint64_t time = tc_packet_time(writer, ts_ns);
  if (TC_UNLIKELY(!writer->is_started || writer->interned_bytes > MAX_INTERNED_BYTES)) start_afresh(writer, time);
  uint8_t *at = tc_buf_reserve(writer->out, (size_t)2 * TC_EVENT_ROOM);
  if (!at) return NULL;
  at = tc_encode_open(writer->out, at, PB_Trace_packet, &writer->packet);
  if (TC_LIKELY(time >= writer->clock_ns)) {
    at = tc_encode_varint_field(at, PB_TracePacket_timestamp, time - writer->clock_ns);
    writer->clock_ns = time;
  } else {
    at = tc_encode_varint_field(at, PB_TracePacket_timestamp, time);
    at = tc_encode_varint_field(at, PB_TracePacket_timestamp_clock_id, PB_BuiltinClock_BUILTIN_CLOCK_BOOTTIME);
  }
  at = tc_encode_varint_field(at, PB_TracePacket_trusted_packet_sequence_id, EVENT_SEQUENCE);
  return tc_encode_open(writer->out, at, PB_TracePacket_track_event, &writer->event);
}

// The entries of all these tables have the same two fields.
void tc_put_interned(tc_buf *out, uint32_t table_field, uint32_t iid, tc_str text) {
  tc_nested entry = tc_put_open(out, table_field);
  tc_put_varint_field(out, PB_InternedString_iid, iid);
  tc_put_bytes_field(out, PB_InternedString_str, text);
  tc_put_close(out, entry);
}

uint32_t tc_packet_intern(tc_packet_writer *writer, tc_interning_table table, tc_str text) {
  static const uint8_t FIELDS[] = {[TC_EVENT_NAMES] = PB_InternedData_event_names,
                                   [TC_CATEGORIES] = PB_InternedData_event_categories,
                                   [TC_ARG_KEYS] = PB_InternedData_debug_annotation_names,
                                   [TC_ARG_STRINGS] = PB_InternedData_debug_annotation_string_values};
  uint32_t known = writer->tables[table].strings.count;
  uint32_t iid = tc_pool_add(writer->out->ctx, &writer->tables[table], text);
  if (TC_LIKELY(iid <= known)) return iid;
  writer->interned_bytes += text.size + BYTES_PER_ENTRY;
  tc_put_interned(&writer->new_entries, FIELDS[table], iid, text);
  return iid;
}

void tc_packet_close_event(tc_packet_writer *writer) {
  tc_close_short(writer->out, writer->event);
  if (writer->new_entries.size) {
    tc_put_bytes_field(writer->out, PB_TracePacket_interned_data, tc_buf_view(&writer->new_entries));
    writer->new_entries.size = 0;
  }
  tc_close_short(writer->out, writer->packet);
}
