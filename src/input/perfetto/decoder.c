// Decodes a Perfetto trace: hands each packet's payloads to the decoder of their kind.
#include "input/decoder.h"
#include "fields.h"
#include "input/kernel/decoder.h"
#include "input/perfetto/annexes.h"
#include "input/perfetto/embedded_text.h"
#include "input/perfetto/system.h"
#include "input/perfetto/timed.h"
#include "input/track_event/decoder.h"

typedef struct {
  tc_decoder_setup setup;
  tc_packets *packets;
  tc_sequences *sequences;
  tc_ftrace_decoder *ftrace;
  tc_event_decoder *events;
  tc_embedded_text *text;
  bool has_read_all;
  tc_retry retry;
} perfetto_decoder;

static void *create(const tc_decoder_setup *setup) {
  tc_trace *trace = setup->trace;
  uint64_t tables =
      TC_TABLE(kernel_symbols) | TC_TRACK_EVENT_TABLES | (setup->watcher ? setup->watcher->wanted_tables : 0);
  perfetto_decoder *self = TC_NEW(trace->ctx, perfetto_decoder);
  tc_sequences *sequences = tc_sequences_create(trace->ctx, tables);
  if (!self || !sequences) return NULL;
  *self = (perfetto_decoder){.setup = *setup,
                             .packets = tc_packets_create(trace->ctx, setup->input),
                             .sequences = sequences,
                             .ftrace = tc_ftrace_decoder_create(trace, sequences->clocks),
                             .events = tc_event_decoder_create(trace, sequences->clocks, setup->wants_events),
                             .text = tc_embedded_text_create(trace, setup->wants_events)};
  return self;
}

static void decode_packet(perfetto_decoder *self, const tc_packet *packet) {
  tc_trace *trace = self->setup.trace;
  tc_time time;
  tc_sequence *sequence = tc_sequences_enter(self->sequences, packet, &time);
  if (!sequence) return;
  trace->packet_serial++;
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    switch (payload->number) {
      case PB_TracePacket_track_event:
      case PB_TracePacket_track_descriptor:
      case PB_TracePacket_thread_descriptor:
      case PB_TracePacket_process_descriptor:
      case PB_TracePacket_streaming_profile_packet:
        tc_event_decode(self->events, sequence, packet, payload, time);
        break;
      case PB_TracePacket_ftrace_events: tc_ftrace_decode_bundle(self->ftrace, sequence, payload->bytes); break;
      case PB_TracePacket_ftrace_stats: tc_ftrace_decode_stats(self->ftrace, payload->bytes); break;
      case PB_TracePacket_interned_data: break;
      case PB_TracePacket_chrome_events:
        tc_embedded_text_decode(self->text, payload->bytes);
        __attribute__((fallthrough));
      default:
        tc_system_decode(trace, self->sequences->clocks, payload, time);
        if (self->setup.wants_events) tc_annex_decode(trace, payload, time);
    }
  }
  const tc_packet_watcher *watcher = self->setup.watcher;
  if (watcher) watcher->packet(watcher->self, self->sequences, sequence, packet, time);
}

static tc_step finish(perfetto_decoder *self) {
  if (tc_timed_retry_some(self->setup.trace, self->sequences->clocks, &self->retry)) return TC_STEP_BUSY;
  tc_embedded_text_finish(self->text);
  tc_ftrace_decoder_finish(self->ftrace);
  tc_event_decoder_finish(self->events);
  return TC_STEP_DONE;
}

static tc_step step(void *state) {
  perfetto_decoder *self = state;
  if (self->has_read_all) return finish(self);
  for (tc_packet packet; !tc_spool_is_full(self->setup.trace->spool);) {
    switch (tc_packets_next(self->packets, &packet)) {
      case TC_PACKETS_PACKET: decode_packet(self, &packet); break;
      case TC_PACKETS_COMPRESSED: break;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: self->has_read_all = true; return TC_STEP_BUSY;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
    }
  }
  return TC_STEP_BUSY;
}

const tc_decoder tc_decoder_perfetto = {create, step};
