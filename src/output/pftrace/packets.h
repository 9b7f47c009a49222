// Frames the packets of a Perfetto trace, and keeps the state of the sequence that track events are on: its clock,
// which counts from the packet before, and its interned strings. Those are forgotten whenever they pass a few MB.
#pragma once

#include "base/pool.h"
#include "wire/encode.h"

typedef enum { TC_EVENT_NAMES, TC_CATEGORIES, TC_ARG_KEYS, TC_ARG_STRINGS, TC_INTERNING_TABLES } tc_interning_table;

typedef struct {
  tc_buf *out;
  // Added to every time, since protobuf has none below 0.
  uint64_t shift_ns;
  // Of the packets that tc_packet_open opens. 0 for the host.
  uint32_t machine_id;

  bool is_started;
  uint64_t clock_ns;
  tc_pool tables[TC_INTERNING_TABLES];
  size_t interned_bytes;
  // The entries that the open packet brings.
  tc_buf new_entries;
  tc_nested packet, event;
} tc_packet_writer;

static inline uint64_t tc_packet_time(const tc_packet_writer *writer, int64_t ts_ns) {
  return (uint64_t)ts_ns + writer->shift_ns;
}

// Call it first. Its packet makes a trace even of no events, and one whose first bytes cannot be taken for text.
void tc_packet_write_first(tc_packet_writer *writer);

// A packet on a sequence of its own, which keeps nothing but kernel symbols. Close it with tc_put_close.
tc_nested tc_packet_open(tc_packet_writer *writer);

// For the fields of a track event other than its args.
enum { TC_EVENT_ROOM = 16 * TC_MAX_VARINT_BYTES };

// Opens a packet, and the TrackEvent in it. Returns TC_EVENT_ROOM bytes of `out` to write to and commit, or NULL.
TC_MUST_CHECK uint8_t *tc_packet_open_event(tc_packet_writer *writer, int64_t ts_ns);
// Only while an event is open. 0 for an empty text.
uint32_t tc_packet_intern(tc_packet_writer *writer, tc_interning_table table, tc_str text);
void tc_packet_close_event(tc_packet_writer *writer);

// Puts an entry of one of the tables of InternedData.
void tc_put_interned(tc_buf *out, uint32_t table_field, uint32_t iid, tc_str text);

// As tc_put_varint_field, into room that has been reserved.
TC_INLINE uint8_t *tc_encode_varint_field(uint8_t *at, uint32_t number, uint64_t value) {
  return tc_encode_varint(tc_encode_varint(at, number << 3), value);
}

// As tc_put_open, likewise. The content starts at the result.
TC_INLINE uint8_t *tc_encode_open(const tc_buf *out, uint8_t *at, uint32_t number, tc_nested *nested) {
  at = tc_encode_varint(at, number << 3 | TC_WIRE_BYTES) + 1;
  *nested = (tc_nested){(size_t)(at - out->data), 1};
  return at;
}

// As tc_put_close after that. Most messages of an event are short, and then need no call.
TC_INLINE void tc_close_short(tc_buf *out, tc_nested nested) {
  size_t length = out->size - nested.start;
  if (TC_LIKELY(length < 0x80)) {
    out->data[nested.start - 1] = (uint8_t)length;
  } else {
    tc_put_close(out, nested);
  }
}

TC_INLINE void tc_put_double_field(tc_buf *out, uint32_t number, double value) {
  tc_put_tag(out, number, TC_WIRE_FIXED64);
  tc_buf_put_fixed(out, &value, sizeof value);
}
