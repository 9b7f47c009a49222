// A trace of module_symbols packets for the frames of the input, to be appended to it.
#include "fields.h"
#include "modes/mode.h"
#include "profile/profiles.h"
#include "profile/symbols/symbolizer.h"
#include "wire/encode.h"

static const tc_anomaly NO_CALLSTACKS = {"no_callstacks", "traces without callstacks to symbolize", TC_CAVEAT};

// A module with more goes on in another packet.
enum { AMPLE_PACKET_BYTES = 4 << 20 };

typedef enum { READ_TRACE, SYMBOLIZE, WRITE } stage;

typedef struct {
  tc_env *env;
  stage stage;
  tc_profiles *profiles;
  tc_symbol_lines symbols;
  tc_symbolizer *symbolizer;
  uint32_t done_modules, done_lookups;
} symbol_writer;

// Frames that no profile uses are wanted too, such as those of Chrome's samples and of track events.
static void read_frames(void *state, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  (void)time;
  symbol_writer *self = state;
  if (!sequence) return;
  tc_symbol_lines_add_packet(&self->symbols, packet);
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number == PB_TracePacket_interned_data)
      tc_stacks_resolve_frames(&self->profiles->stacks, sequence, payload->bytes);
  }
}

static void *create(tc_env *env) {
  static const tc_profile_filter ONLY_FRAMES = {TC_PROFILE_NONE};
  symbol_writer *self = TC_NEW(env->ctx, symbol_writer);
  tc_profiles *profiles = tc_profiles_create(env, &ONLY_FRAMES, read_frames, self);
  if (!self || !profiles) return NULL;
  env->reading_share = 0.5;
  *self = (symbol_writer){env, .profiles = profiles, .symbols.catalog = &profiles->catalog};
  self->symbolizer = tc_symbolizer_create(env, &profiles->stacks, &self->symbols);
  return self;
}

static void put_string(const symbol_writer *self, uint32_t number, uint32_t string) {
  if (string) tc_put_bytes_field(&self->env->output, number, tc_catalog_string(&self->profiles->catalog, string));
}

static void put_address(symbol_writer *self, uint64_t rel_pc, tc_lines lines) {
  tc_buf *out = &self->env->output;
  tc_nested address = tc_put_open(out, PB_ModuleSymbols_address_symbols);
  tc_put_varint_field(out, PB_AddressSymbols_address, rel_pc);
  TC_VEC_EACH(const tc_line, line, &lines) {
    tc_nested message = tc_put_open(out, PB_AddressSymbols_lines);
    put_string(self, PB_Line_function_name, line->name);
    put_string(self, PB_Line_source_file_name, line->file);
    if (line->file) tc_put_varint_field(out, PB_Line_line_number, line->number);
    tc_put_close(out, message);
  }
  tc_put_close(out, address);
}

static void put_module(symbol_writer *self, const tc_module_work *work) {
  tc_buf *out = &self->env->output;
  tc_nested packet = tc_put_open(out, PB_Trace_packet);
  tc_nested module = tc_put_open(out, PB_TracePacket_module_symbols);
  put_string(self, PB_ModuleSymbols_path, work->module.name);
  put_string(self, PB_ModuleSymbols_build_id, work->module.build_id);
  for (size_t ample = out->size + AMPLE_PACKET_BYTES; self->done_lookups < work->lookups.count && out->size < ample;) {
    uint64_t rel_pc = work->lookups.items[self->done_lookups++].rel_pc;
    tc_lines lines = tc_symbol_lines_find(&self->symbols, work->module, rel_pc);
    if (lines.count) put_address(self, rel_pc, lines);
  }
  tc_put_close(out, module);
  tc_put_close(out, packet);
}

static tc_step write_packet(symbol_writer *self) {
  const tc_module_work *work = tc_symbolizer_module(self->symbolizer, self->done_modules);
  if (!work) return TC_STEP_DONE;
  if (work->file_name) put_module(self, work);
  if (self->done_lookups == work->lookups.count) {
    self->done_lookups = 0;
    self->done_modules++;
  }
  return TC_STEP_BUSY;
}

static tc_step step(void *state) {
  symbol_writer *self = state;
  if (self->stage == WRITE) return write_packet(self);
  tc_step next = self->stage == READ_TRACE ? tc_profiles_step(self->profiles) : tc_symbolizer_step(self->symbolizer);
  if (next != TC_STEP_DONE) return next;
  if (self->stage == READ_TRACE && !tc_stacks_frame_count(&self->profiles->stacks)) {
    tc_tell(self->env->ctx, &NO_CALLSTACKS, "the trace holds no callstacks to symbolize");
  }
  self->stage++;
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_symbolize = {"symbolize", create, step};
