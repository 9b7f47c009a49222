// A trace of module_symbols packets for the frames of the input, to be appended to it.
#include "modes/mode.h"
#include "profile/reader.h"
#include "profile/symbols/symbolizer.h"
#include "wire/encode.h"

// A module with more goes on in another packet.
enum { AMPLE_PACKET_BYTES = 4 << 20 };

typedef enum { READ_TRACE, SYMBOLIZE, WRITE } stage;

typedef struct {
  tc_env *env;
  stage stage;
  tc_profile_filter filter;
  tc_profile_reader *reader;
  tc_symbolizer *symbolizer;
  uint32_t done_modules, done_lookups;
  tc_buf packet, module, address, line;
} symbol_writer;

static void *create(tc_env *env) {
  symbol_writer *self = TC_NEW(env->ctx, symbol_writer);
  if (!self) return NULL;
  env->reading_share = 0.5;
  self->env = env;
  self->packet = self->module = self->address = self->line = tc_buf_make(env->ctx);
  // Only frames are wanted, and no profile's content.
  self->filter.kind = TC_PROFILE_NONE;
  self->reader = tc_profile_reader_create(env, &self->filter);
  if (!self->reader) return NULL;
  self->reader->wants_every_frame = true;
  self->symbolizer = tc_symbolizer_create(env, &self->reader->profiles->stacks, &self->reader->symbols);
  return self;
}

static void put_string(const symbol_writer *self, tc_buf *out, uint32_t number, uint32_t string) {
  if (string) tc_put_bytes_field(out, number, tc_catalog_string(&self->reader->profiles->catalog, string));
}

static void put_address(symbol_writer *self, uint64_t rel_pc, tc_lines lines) {
  self->address.size = 0;
  tc_put_varint_field(&self->address, PB_AddressSymbols_address, rel_pc);
  for (uint32_t index = 0; index < lines.count; index++) {
    const tc_line *line = &lines.items[index];
    self->line.size = 0;
    put_string(self, &self->line, PB_Line_function_name, line->name);
    put_string(self, &self->line, PB_Line_source_file_name, line->file);
    if (line->file) tc_put_varint_field(&self->line, PB_Line_line_number, line->number);
    tc_put_bytes_field(&self->address, PB_AddressSymbols_lines, tc_buf_view(&self->line));
  }
  tc_put_bytes_field(&self->module, PB_ModuleSymbols_address_symbols, tc_buf_view(&self->address));
}

static tc_step write_packet(symbol_writer *self) {
  const tc_module_work *work = tc_symbolizer_module(self->symbolizer, self->done_modules);
  if (!work) return TC_STEP_DONE;
  self->packet.size = self->module.size = 0;
  put_string(self, &self->module, PB_ModuleSymbols_path, work->module.name);
  put_string(self, &self->module, PB_ModuleSymbols_build_id, work->module.build_id);
  size_t header_bytes = self->module.size;
  while (self->done_lookups < work->lookups.count && self->module.size - header_bytes < AMPLE_PACKET_BYTES) {
    uint64_t rel_pc = work->lookups.items[self->done_lookups++].rel_pc;
    tc_lines lines = tc_symbol_lines_find(&self->reader->symbols, work->module, rel_pc);
    if (lines.count) put_address(self, rel_pc, lines);
  }
  if (work->file_name) {
    tc_put_bytes_field(&self->packet, PB_TracePacket_module_symbols, tc_buf_view(&self->module));
    tc_put_bytes_field(&self->env->output, PB_Trace_packet, tc_buf_view(&self->packet));
  }
  if (self->done_lookups == work->lookups.count) {
    self->done_lookups = 0;
    self->done_modules++;
  }
  return TC_STEP_BUSY;
}

static tc_step step(void *state) {
  symbol_writer *self = state;
  if (self->stage == WRITE) return write_packet(self);
  tc_step next =
      self->stage == READ_TRACE ? tc_profile_reader_step(self->reader) : tc_symbolizer_step(self->symbolizer);
  if (next != TC_STEP_DONE) return next;
  if (self->stage == READ_TRACE && !tc_stacks_frame_count(&self->reader->profiles->stacks)) {
    tc_warn(self->env->ctx, "the trace holds no callstacks to symbolize");
  }
  self->stage++;
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_symbolize = {"symbolize", create, step};
