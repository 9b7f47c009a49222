#include "profile/event_stacks.h"

#include "fields.h"

#define FRAME(name) PB_TrackEvent_InlineCallstack_Frame_##name

static uint32_t read_inline_stack(tc_stacks *stacks, tc_str callstack) {
  stacks->scratch.count = 0;
  TC_EACH_FIELD(field, callstack) {
    if (field.number != PB_TrackEvent_InlineCallstack_frames) continue;
    uint32_t frame = tc_stacks_add_source_frame(stacks, tc_find_field(field.bytes, FRAME(function_name)).bytes,
                                                tc_find_field(field.bytes, FRAME(source_file)).bytes,
                                                (uint32_t)tc_find_field(field.bytes, FRAME(line_number)).value);
    TC_VEC_PUSH(stacks->catalog->ctx, &stacks->scratch, frame);
  }
  return tc_stacks_add(stacks, stacks->scratch.items, stacks->scratch.count);
}

// Whether the event has a callstack. Even so the sample's stack is 0 if it cannot be resolved.
static bool read_event(tc_stacks *stacks, const tc_sequence *sequence, tc_str track_event, tc_cpu_sample *sample) {
  tc_field callstack = {0};
  double weight = 0;
  TC_EACH_FIELD(field, track_event) {
    if (field.number == PB_TrackEvent_callstack || field.number == PB_TrackEvent_callstack_iid) callstack = field;
    if (field.number == PB_TrackEvent_callstack_weight) weight = tc_double_from_bits(field.value);
  }
  if (!callstack.number) return false;
  sample->weight = weight > 0 ? weight : 0;
  sample->stack = callstack.number == PB_TrackEvent_callstack
                      ? read_inline_stack(stacks, callstack.bytes)
                      : tc_stacks_resolve(stacks, sequence, NULL, callstack.value);
  return true;
}

static tc_str track_event_of(const tc_packet *packet) {
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    if (packet->payloads[index].number == PB_TracePacket_track_event) return packet->payloads[index].bytes;
  }
  return TC_STR("");
}

void tc_event_stacks_add_packet(tc_event_stacks *self, const tc_sequence *sequence, const tc_packet *packet) {
  tc_catalog *catalog = self->stacks->catalog;
  for (uint32_t index = 0; sequence && index < self->events.count; index++) {
    const tc_placed_event *event = &self->events.items[index];
    tc_cpu_sample sample = {event->is_chrome_sample ? TC_PROFILE_CHROME : TC_PROFILE_TRACK_EVENT, .time = event->time,
                            .track = event->track};
    if (event->is_chrome_sample) {
      sample.stack = tc_stacks_resolve(self->stacks, sequence, NULL, event->callstack_iid);
    } else if (!read_event(self->stacks, sequence, track_event_of(packet), &sample)) {
      continue;
    }
    if (sample.stack) {
      self->take(self->taker, &sample);
    } else if (tc_catalog_concerns_kind(catalog, sample.kind)) {
      tc_count(catalog->ctx, &TC_UNRESOLVED_SAMPLE);
    }
  }
  self->events.count = 0;
}
