// Frames a Perfetto trace into packets, and opens compressed ones. It keeps one packet, and one inflated series for
// each level of compression. A malformed packet is skipped; broken framing ends the trace. Both are reported.
#pragma once

#include "input/unwrap/input.h"
#include "job/env.h"
#include "wire/cursor.h"

// Real packets have one, as a rule.
enum { TC_MAX_PAYLOADS = 8 };

typedef struct {
  uint32_t number;
  tc_str bytes;
} tc_payload;

// Its views last until the next call of tc_packets_next.
typedef struct {
  tc_str bytes;
  // 0 in the file itself, 1 inside a compressed packet, and so on.
  uint32_t depth;
  bool has_timestamp;
  uint64_t timestamp;
  uint32_t clock_id;
  bool has_sequence_id;
  uint32_t sequence_id, machine_id;
  int32_t trusted_pid;
  bool clears_state;
  bool needs_state;
  bool follows_loss;
  // Its length-delimited fields, in order: the data, interned_data and trace_packet_defaults.
  uint32_t payload_count;
  tc_payload payloads[TC_MAX_PAYLOADS];
} tc_packet;

typedef enum {
  TC_PACKETS_PACKET,
  // The packet holds compressed packets, which come next, at one depth more. Most readers ignore this.
  TC_PACKETS_COMPRESSED,
  // A fair amount has been read: return TC_STEP_BUSY.
  TC_PACKETS_PAUSE,
  // Return TC_STEP_NEED_INPUT.
  TC_PACKETS_STARVED,
  // Also when the job has failed, as it does if the input is no Perfetto trace.
  TC_PACKETS_ENDED,
} tc_packets_state;

typedef struct tc_packets tc_packets;

tc_packets *tc_packets_create(tc_ctx *ctx, tc_input *input);
// Empty packets are skipped, unless this is called.
void tc_packets_keep_empty(tc_packets *packets);
// Lets idle helpers inflate packets. The reader must then end the step of each pause as the second function says.
void tc_packets_use_helpers(tc_packets *packets, tc_env *env);
tc_step tc_packets_pause_step(const tc_packets *packets);
// Opens the input if that has not been done.
tc_packets_state tc_packets_next(tc_packets *packets, tc_packet *packet);

// Reads the top level of one TracePacket. False if it is malformed.
TC_MUST_CHECK bool tc_packet_parse(tc_ctx *ctx, tc_str bytes, tc_packet *packet);
// Its zlib or zstd compressed packets, or NULL.
const tc_payload *tc_packet_compressed(const tc_packet *packet);
