// The trace again, with the content of each compressed packet in its place.
#include "fields.h"
#include "input/perfetto/packets.h"
#include "modes/mode.h"
#include "wire/encode.h"

typedef struct {
  tc_env *env;
  tc_packets *packets;
} decompressor;

static void *create(tc_env *env) {
  decompressor *self = TC_NEW(env->ctx, decompressor);
  if (!self) return NULL;
  *self = (decompressor){env, tc_packets_create(env->ctx, env->input)};
  if (self->packets) tc_packets_keep_empty(self->packets);
  return self;
}

static tc_step step(void *state) {
  decompressor *self = state;
  for (tc_packet packet;;) {
    switch (tc_packets_next(self->packets, &packet)) {
      case TC_PACKETS_PACKET: tc_put_bytes_field(&self->env->output, PB_Trace_packet, packet.bytes); break;
      case TC_PACKETS_COMPRESSED: break;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: return TC_STEP_DONE;
    }
  }
}

const tc_mode tc_mode_decompress_packets = {"decompress_packets", create, step};
