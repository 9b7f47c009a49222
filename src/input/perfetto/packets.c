#include "input/perfetto/packets.h"

#include <inttypes.h>

#include "base/inflate.h"
#include "base/limits.h"
#include "fields.h"
#include "input/perfetto/read_ahead.h"

static const tc_anomaly MALFORMED_PACKET = {"malformed_packet", "malformed packets, skipped"};
static const tc_anomaly DAMAGED_COMPRESSED = {"damaged_compressed_packet",
                                              "compressed packets that are damaged, skipped from the damage on"};
static const tc_anomaly DEEP_COMPRESSED = {"compressed_packet_too_deep",
                                           "compressed packets nested past the limit, skipped"};
static const tc_anomaly SURPLUS_PAYLOAD = {"surplus_payload", "payloads past the eighth of a packet, skipped"};
static const tc_anomaly HUGE_PACKET = {"packet_too_big", "packets past the size limit, at which reading stopped"};

enum { STATE_CLEARED_FLAG = 1, NEEDS_STATE_FLAG = 2 };
enum { PAUSE_AFTER_BYTES = 1 << 20, COST_OF_A_PACKET_BYTES = 16 };

struct tc_packets {
  tc_ctx *ctx;
  tc_input *input;
  // Level 0 is the file itself, and is not used here.
  struct {
    tc_buf bytes;
    tc_cursor cursor;
  } levels[1 + TC_MAX_COMPRESSION_LAYERS];
  uint32_t depth;
  size_t bytes_since_pause;
  uint64_t last_good_end;
  // Its `env` is NULL unless helpers may be used, and it starts only once a compressed packet has been met.
  tc_read_ahead ahead;
  bool reads_ahead;
  bool keeps_empty;
  bool is_open;
  bool has_warned;
  bool has_ended;
};

tc_packets *tc_packets_create(tc_ctx *ctx, tc_input *input) {
  tc_packets *packets = TC_NEW(ctx, tc_packets);
  if (!packets) return NULL;
  packets->ctx = ctx;
  packets->input = input;
  for (size_t depth = 0; depth < TC_COUNT_OF(packets->levels); depth++) packets->levels[depth].bytes = tc_buf_make(ctx);
  return packets;
}

void tc_packets_keep_empty(tc_packets *packets) { packets->keeps_empty = true; }

void tc_packets_use_helpers(tc_packets *packets, tc_env *env) { packets->ahead.env = env; }
tc_step tc_packets_pause_step(const tc_packets *packets) {
  return packets->ahead.is_waiting ? TC_STEP_NEED_RESULT : TC_STEP_BUSY;
}

bool tc_packet_parse(tc_ctx *ctx, tc_str bytes, tc_packet *packet) {
  memset(packet, 0, offsetof(tc_packet, payloads));
  packet->bytes = bytes;
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.type == TC_WIRE_BYTES) {
      if (packet->payload_count < TC_MAX_PAYLOADS) {
        packet->payloads[packet->payload_count++] = (tc_payload){field.number, field.bytes};
      } else {
        tc_count(ctx, &SURPLUS_PAYLOAD);
      }
      continue;
    }
    switch (field.number) {
      case PB_TracePacket_timestamp:
        packet->has_timestamp = true;
        packet->timestamp = field.value;
        break;
      case PB_TracePacket_timestamp_clock_id: packet->clock_id = (uint32_t)field.value; break;
      case PB_TracePacket_trusted_packet_sequence_id:
        packet->has_sequence_id = true;
        packet->sequence_id = (uint32_t)field.value;
        break;
      case PB_TracePacket_sequence_flags:
        packet->clears_state |= (field.value & STATE_CLEARED_FLAG) != 0;
        packet->needs_state = field.value & NEEDS_STATE_FLAG;
        break;
      case PB_TracePacket_machine_id: packet->machine_id = (uint32_t)field.value; break;
      case PB_TracePacket_trusted_pid: packet->trusted_pid = (int32_t)field.value; break;
      case PB_TracePacket_incremental_state_cleared: packet->clears_state |= field.value != 0; break;
      case PB_TracePacket_previous_packet_dropped: packet->follows_loss = field.value; break;
      default: break;
    }
  }
  return tc_cursor_is_done(&cursor);
}

static const char *where_offsets_count(const tc_packets *packets) {
  return tc_input_wrapping(packets->input, 0) ? " of the decompressed data" : "";
}

#define LAST_GOOD_PACKET ": the last good packet before that ends at byte %" PRIu64 "%s"

static void skip_damaged(tc_packets *packets, const tc_anomaly *anomaly) {
  tc_count(packets->ctx, anomaly);
  if (!packets->has_warned && packets->last_good_end) {
    tc_explain(packets->ctx, anomaly, "the trace has a damaged packet" LAST_GOOD_PACKET, packets->last_good_end,
               where_offsets_count(packets));
  }
  packets->has_warned = true;
}

// `damage` is NULL for a whole trace.
static tc_packets_state finish(tc_packets *packets, const tc_anomaly *damage) {
  if (damage && packets->last_good_end) {
    const char *what = damage == &TC_CUT_SHORT ? "cut short" : "damaged, and the rest of it is left out";
    tc_tell(packets->ctx, damage, "the trace is %s" LAST_GOOD_PACKET, what, packets->last_good_end,
            where_offsets_count(packets));
  }
  if (!packets->last_good_end) tc_input_refuse(packets->input);
  packets->has_ended = true;
  for (size_t depth = 0; depth < TC_COUNT_OF(packets->levels); depth++) tc_buf_free(&packets->levels[depth].bytes);
  return TC_PACKETS_ENDED;
}

// Whether more bytes could make a field of `start`, which is none yet.
static bool may_become_field(tc_packets *packets, tc_str start) {
  tc_cursor cursor = tc_cursor_over(start);
  uint64_t tag, size;
  if (!tc_cursor_varint(&cursor, &tag)) return start.size < TC_MAX_VARINT_BYTES;
  tc_wire_type type = (tc_wire_type)(tag & 7);
  if (tag < 8 || tag > UINT32_MAX || (type > TC_WIRE_BYTES && type != TC_WIRE_FIXED32)) return false;
  if (type != TC_WIRE_BYTES || !tc_cursor_varint(&cursor, &size)) return tc_cursor_left(&cursor) < TC_MAX_VARINT_BYTES;
  if (size <= TC_MAX_PACKET_BYTES) return true;
  tc_tell(packets->ctx, &HUGE_PACKET, "a packet claims %" PRIu64 " bytes, past the limit of %d MiB", size,
          TC_MAX_PACKET_BYTES >> 20);
  return false;
}

// Called when the window does not start with a whole field.
static tc_packets_state refill(tc_packets *packets) {
  tc_str rest = tc_input_window(packets->input);
  if (!may_become_field(packets, rest)) return finish(packets, &TC_DAMAGED);
  switch (tc_input_fill(packets->input)) {
    case TC_INPUT_READY: return TC_PACKETS_PAUSE;
    case TC_INPUT_STARVED: return TC_PACKETS_STARVED;
    default: return finish(packets, rest.size || tc_input_is_incomplete(packets->input) ? &TC_CUT_SHORT : NULL);
  }
}

const tc_payload *tc_packet_compressed(const tc_packet *packet) {
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    uint32_t number = payload->number;
    if (number == PB_TracePacket_compressed_packets || number == PB_TracePacket_zstd_compressed_packets) return payload;
  }
  return NULL;
}

// If the packets can be read, they become the next level.
static bool open_compressed(tc_packets *packets, const tc_payload *payload) {
  if (packets->depth == TC_MAX_COMPRESSION_LAYERS) {
    skip_damaged(packets, &DEEP_COMPRESSED);
    return false;
  }
  tc_buf *bytes = &packets->levels[packets->depth + 1].bytes;
  bool is_zstd = payload->number == PB_TracePacket_zstd_compressed_packets;
  packets->reads_ahead = packets->ahead.env;
  if (!tc_read_ahead_take(&packets->ahead, bytes) &&
      !(is_zstd ? tc_inflate_zstd(payload->bytes, bytes) : tc_inflate(payload->bytes, bytes))) {
    skip_damaged(packets, &DAMAGED_COMPRESSED);
    return false;
  }
  packets->levels[++packets->depth].cursor = tc_cursor_over(tc_buf_view(bytes));
  return true;
}

static tc_packets_state open_input(tc_packets *packets) {
  if (tc_input_open(packets->input) == TC_INPUT_STARVED) return TC_PACKETS_STARVED;
  tc_format format = tc_input_format(packets->input);
  if (format == TC_FORMAT_JSON || format == TC_FORMAT_SYSTRACE) {
    tc_fail(packets->ctx, TC_BAD_FORMAT, "this works on Perfetto protobuf traces only, and the file is %s (ERR:fmt)",
            format == TC_FORMAT_JSON ? "a JSON trace" : "systrace text");
  }
  packets->is_open = true;
  return format == TC_FORMAT_PERFETTO ? TC_PACKETS_PAUSE : finish(packets, NULL);
}

tc_packets_state tc_packets_next(tc_packets *packets, tc_packet *packet) {
  if (!packets->is_open) return open_input(packets);
  while (!packets->has_ended && !tc_failed(packets->ctx)) {
    if (packets->bytes_since_pause > PAUSE_AFTER_BYTES) {
      packets->bytes_since_pause = 0;
      return TC_PACKETS_PAUSE;
    }
    uint32_t depth = packets->depth;
    if (!depth && packets->reads_ahead && tc_read_ahead_pauses(&packets->ahead)) return TC_PACKETS_PAUSE;
    tc_cursor cursor = depth ? packets->levels[depth].cursor : tc_cursor_over(tc_input_window(packets->input));
    const uint8_t *start = cursor.at;
    tc_field field;
    if (!tc_cursor_next(&cursor, &field) || field.bytes.size > TC_MAX_PACKET_BYTES) {
      if (!depth) return refill(packets);
      if (start != cursor.end) skip_damaged(packets, &DAMAGED_COMPRESSED);
      packets->depth--;
      continue;
    }
    if (depth) {
      packets->levels[depth].cursor = cursor;
    } else {
      tc_input_consume(packets->input, (size_t)(cursor.at - start));
    }
    packets->bytes_since_pause += field.bytes.size + COST_OF_A_PACKET_BYTES;
    if (field.number != PB_Trace_packet || field.type != TC_WIRE_BYTES) continue;
    if (!tc_packet_parse(packets->ctx, field.bytes, packet)) {
      skip_damaged(packets, &MALFORMED_PACKET);
      continue;
    }
    packet->depth = depth;
    const tc_payload *compressed = tc_packet_compressed(packet);
    if (compressed && !open_compressed(packets, compressed)) continue;
    if (!depth) packets->last_good_end = tc_input_offset(packets->input);
    if (!field.bytes.size && !packets->keeps_empty) continue;
    return compressed ? TC_PACKETS_COMPRESSED : TC_PACKETS_PACKET;
  }
  return TC_PACKETS_ENDED;
}
