// Decodes a Perfetto trace: hands each packet's payloads to the decoder of their kind.
#include "input/decoder.h"
#include "fields.h"
#include "input/kernel/decoder.h"
#include "input/perfetto/data/data.h"
#include "input/perfetto/embedded_text.h"
#include "input/perfetto/kinds.h"
#include "input/perfetto/timed.h"
#include "input/perfetto/unconverted.h"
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
  tc_unconverted unconverted;
} perfetto_decoder;

static void *create(const tc_decoder_setup *setup) {
  tc_trace *trace = setup->trace;
  perfetto_decoder *self = TC_NEW(trace->ctx, perfetto_decoder);
  tc_sequences *sequences =
      tc_sequences_create(trace->ctx, TC_TABLE(kernel_symbols) | TC_TRACK_EVENT_TABLES | TC_DATA_TABLES);
  if (!self || !sequences) return NULL;
  *self = (perfetto_decoder){.setup = *setup,
                             .packets = tc_packets_create(trace->ctx, setup->input),
                             .sequences = sequences,
                             .ftrace = tc_ftrace_decoder_create(trace, sequences->clocks),
                             .events = tc_event_decoder_create(trace, sequences->clocks, setup->wants_events),
                             .text = tc_embedded_text_create(trace, setup->wants_events),
                             .unconverted.output = trace->output};
  if (self->packets) tc_packets_use_helpers(self->packets, setup->env);
  if (self->events && setup->watcher.event) tc_event_decoder_watch(self->events, &self->setup.watcher);
  return self;
}

static void decode_packet(perfetto_decoder *self, const tc_packet *packet) {
  tc_trace *trace = self->setup.trace;
  tc_time time;
  tc_sequence *sequence = tc_sequences_enter(self->sequences, packet, &time);
  if (!sequence) return;
  trace->packet_serial++;
  tc_payload_context at = {
      trace, self->sequences->clocks, self->ftrace, self->events, self->text, sequence, packet, NULL, time};
  for (at.payload = packet->payloads; at.payload < packet->payloads + packet->payload_count; at.payload++) {
    const tc_packet_kind *kind = tc_packet_kind_of(at.payload->number);
    if (!(kind->outputs & trace->output)) tc_unconverted_add(&self->unconverted, at.payload->number);
    if (kind->decode) kind->decode(&at);
    if (kind->decode_for_events && self->setup.wants_events) kind->decode_for_events(&at);
  }
  const tc_packet_watcher *watcher = &self->setup.watcher;
  if (watcher->packet) watcher->packet(watcher->self, at.clocks, packet, time);
}

static tc_step finish(perfetto_decoder *self) {
  if (tc_timed_retry_some(self->setup.trace, self->sequences->clocks, &self->retry)) return TC_STEP_BUSY;
  tc_embedded_text_finish(self->text);
  tc_ftrace_decoder_finish(self->ftrace);
  tc_event_decoder_finish(self->events);
  tc_unconverted_report(&self->unconverted, self->setup.trace->ctx);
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
      case TC_PACKETS_PAUSE: return tc_packets_pause_step(self->packets);
    }
  }
  return TC_STEP_BUSY;
}

const tc_decoder tc_decoder_perfetto = {create, step};
