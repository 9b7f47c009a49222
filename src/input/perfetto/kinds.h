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

typedef void tc_payload_decoder(const tc_payload_context *at);
typedef void tc_payload_interpreter(tc_trackers *trackers, int64_t ts_ns, tc_str message);

// A kind has outputs, or a reason, or neither: then it is not converted. The last goes for unknown kinds too.
typedef struct tc_packet_kind {
  // Of its field in TracePacket. NULL for a kind that is newer than our schema.
  const char *name;
  // Why it has no events that could be lost.
  const char *reason;
  // In file order. The second runs only for a consumer that wants more than the system lane.
  tc_payload_decoder *decode, *decode_for_events;
  // In time order, for what the decoders have kept in the system lane, and in the events lane.
  tc_payload_interpreter *interpret, *interpret_for_events;
  // The set of tc_output that hold its events.
  unsigned outputs;
  // Someone who asks for profiles would miss it, though it is not among those of TC_OUTPUT_PPROF.
  bool has_stacks;
} tc_packet_kind;

// `number` is the field of TracePacket. Any function of the result may be NULL.
const tc_packet_kind *tc_packet_kind_of(uint32_t number);

// Decoders that keep the payload as it is, at its packet's time.
tc_payload_decoder tc_keep_payload, tc_keep_payload_for_events;
// Keeps any bytes for the kind's `interpret_for_events`.
void tc_keep_for_events(const tc_payload_context *at, tc_time time, tc_str bytes);
// Takes a TC_RECORD_PAYLOAD.
void tc_interpret_payload(tc_trackers *trackers, const tc_record *record);

// The functions of the rows, each in the file of its name. data/data.h has the rest.
tc_payload_decoder tc_system_decode, tc_annex_decode;
tc_payload_interpreter tc_interpret_process_tree;
// In system.c: tells the system lane that a process had this pid at that time.
void tc_need_pid(tc_trace *trace, tc_time time, uint64_t pid);
