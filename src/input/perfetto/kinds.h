// What is done with each kind of packet. A new kind is a file with its decoder and interpreter, and a row in kinds.c.
#pragma once

#include "input/perfetto/sequences.h"
#include "timeline/trackers.h"

// One payload in file order, with what its decoder may need.
typedef struct {
  tc_trace *trace;
  tc_clocks *clocks;
  struct tc_ftrace_decoder *ftrace;
  struct tc_event_decoder *events;
  struct tc_embedded_text *text;
  tc_sequence *sequence;
  const tc_packet *packet;
  const tc_payload *payload;
  tc_time time;
} tc_payload_context;

typedef struct {
  // In file order. The second runs only for a consumer that wants more than the system lane.
  void (*decode)(const tc_payload_context *at);
  void (*decode_for_events)(const tc_payload_context *at);
  // In time order, in the system lane, for each payload that tc_keep_payload has kept.
  void (*interpret)(tc_trackers *trackers, int64_t ts_ns, tc_str message);
} tc_packet_kind;

// `number` is the field of TracePacket. Any function of the result may be NULL.
const tc_packet_kind *tc_packet_kind_of(uint32_t number);

// A decoder that keeps the payload as it is, at its packet's time.
void tc_keep_payload(const tc_payload_context *at);
// Takes a TC_RECORD_PAYLOAD.
void tc_interpret_payload(tc_trackers *trackers, const tc_record *record);

// The functions of the rows, each in the file of its name.
void tc_system_decode(const tc_payload_context *at);
void tc_annex_decode(const tc_payload_context *at);
void tc_interpret_process_tree(tc_trackers *trackers, int64_t ts_ns, tc_str process_tree);
