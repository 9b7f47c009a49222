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
#include "timeline/origins/switching.h"

// Each machine of the trace is an origin, and has decoders of its own.
typedef struct {
  tc_ftrace_decoder *ftrace;
  tc_event_decoder *events;
  tc_embedded_text *text;
} machine_decoders;

typedef struct {
  tc_decoder_setup setup;
  tc_packets *packets;
  tc_sequences *sequences;
  TC_VEC(machine_decoders) machines;
  // The one that is being decoded or finished, and the origin of the first.
  uint32_t machine, first_origin;
  bool has_read_all;
  uint32_t finished_machines;
  tc_retry retry;
  tc_unconverted unconverted;
} perfetto_decoder;

// For the trace's current origin.
static bool add_decoders(perfetto_decoder *self) {
  tc_trace *trace = self->setup.trace;
  tc_clocks *clocks = self->sequences->clocks;
  machine_decoders decoders = {tc_ftrace_decoder_create(trace, clocks),
                               tc_event_decoder_create(trace, clocks, self->setup.wants_events),
                               tc_embedded_text_create(trace, self->setup.wants_events)};
  if (decoders.events && self->setup.watcher.event) tc_event_decoder_watch(decoders.events, &self->setup.watcher);
  return !tc_failed(trace->ctx) && TC_VEC_PUSH(trace->ctx, &self->machines, decoders);
}

static void *create(const tc_decoder_setup *setup) {
  tc_trace *trace = setup->trace;
  perfetto_decoder *self = TC_NEW(trace->ctx, perfetto_decoder);
  tc_sequences *sequences =
      tc_sequences_create(trace->ctx, TC_TABLE(kernel_symbols) | TC_TRACK_EVENT_TABLES | TC_DATA_TABLES);
  if (!self || !sequences) return NULL;
  *self = (perfetto_decoder){.setup = *setup,
                             .packets = tc_packets_create(trace->ctx, setup->input),
                             .sequences = sequences,
                             .first_origin = trace->origin,
                             .unconverted.output = trace->output};
  if (self->packets) tc_packets_use_helpers(self->packets, setup->env);
  return add_decoders(self) ? self : NULL;
}

static bool change_machine(perfetto_decoder *self, uint32_t machine_id) {
  tc_trace *trace = self->setup.trace;
  self->machine = self->sequences->machine;
  if (self->machine == self->machines.count) return tc_trace_add_origin(trace, machine_id) && add_decoders(self);
  tc_trace_resume_origin(trace, self->first_origin + self->machine);
  return true;
}

static void decode_packet(perfetto_decoder *self, const tc_packet *packet) {
  tc_trace *trace = self->setup.trace;
  tc_time time;
  tc_sequence *sequence = tc_sequences_enter(self->sequences, packet, &time);
  if (TC_UNLIKELY(self->sequences->machine != self->machine) && !change_machine(self, packet->machine_id)) return;
  if (!sequence || TC_UNLIKELY(tc_failed(trace->ctx))) return;
  trace->packet_serial++;
  const machine_decoders *own = &self->machines.items[self->machine];
  tc_payload_context at = {trace, self->sequences->clocks, own->ftrace, own->events, own->text, sequence, packet, NULL,
                           time};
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
  tc_trace *trace = self->setup.trace;
  const machine_decoders *own = &self->machines.items[self->finished_machines];
  tc_trace_resume_origin(trace, self->first_origin + self->finished_machines);
  if (tc_timed_retry_some(trace, self->sequences->clocks, &self->retry)) return TC_STEP_BUSY;
  tc_embedded_text_finish(own->text);
  tc_ftrace_decoder_finish(own->ftrace);
  tc_event_decoder_finish(own->events);
  tc_clocks_describe(self->sequences->clocks, &trace->origins.all.items[trace->origin]);
  self->retry = (tc_retry){0};
  if (++self->finished_machines < self->machines.count) return TC_STEP_BUSY;
  tc_unconverted_report(&self->unconverted, trace->ctx);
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
