// The trace in protobuf's text format.
#include "input/perfetto/packets.h"
#include "modes/mode.h"
#include "packets/text_printer.h"

typedef struct {
  tc_env *env;
  tc_packets *packets;
  const tc_schema *schema;
  const tc_schema_type *packet_type;
  tc_text_printer *printer;
} text_mode;

static void *create(tc_env *env) {
  bool skips_unknown = tc_option_flag(&env->options, "skipUnknown", false);
  text_mode *self = TC_NEW(env->ctx, text_mode);
  tc_packets *packets = tc_packets_create(env->ctx, env->input);
  const tc_schema *schema = tc_schema_create(env->ctx, &tc_schema_full);
  if (tc_failed(env->ctx)) return NULL;
  tc_packets_keep_empty(packets);
  *self = (text_mode){env, packets, schema, tc_schema_find_type(schema, TC_STR("perfetto.protos.TracePacket")),
                      tc_text_printer_create(schema, &env->output, skips_unknown)};
  return self;
}

static tc_step step(void *state) {
  text_mode *self = state;
  for (tc_packet packet; tc_text_printer_work(self->printer, TC_OUTPUT_CHUNK_BYTES);) {
    switch (tc_packets_next(self->packets, &packet)) {
      case TC_PACKETS_PACKET:
        tc_text_printer_close_groups(self->printer, packet.depth);
        tc_text_printer_start(self->printer, TC_STR("packet"), self->packet_type, packet.bytes);
        break;
      case TC_PACKETS_COMPRESSED: {
        uint32_t field = tc_packet_compressed(&packet)->number;
        tc_text_printer_close_groups(self->printer, packet.depth);
        tc_text_printer_open_group(self->printer, tc_schema_find_field(self->schema, self->packet_type, field)->name);
        break;
      }
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: tc_text_printer_close_groups(self->printer, 0); return TC_STEP_DONE;
    }
  }
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_text = {"text", create, step};
