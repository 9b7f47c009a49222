#include "engine/import/profiles.h"

#include "engine/import/samples.h"
#include "fields.h"
#include "profile/heap_dumps.h"
#include "timeline/owners.h"

static const tc_profile_filter EVERY_DUMP = {TC_PROFILE_ALLOC, .memory_bytes = SIZE_MAX};

struct tc_profile_rows {
  tc_table_writer *writer;
  tc_clocks *clocks;
  // Not the loader's, since both keep memos in the interned callstacks.
  tc_sequences *sequences;
  tc_catalog catalog;
  tc_stacks stacks;
  tc_change_log log;
  tc_heap_dumps *dumps;
  bool has_ended;
  uint32_t written_dumps;
  tc_sample_rows samples;
  tc_callsites callsites;
};

tc_profile_rows *tc_profile_rows_create(tc_table_writer *writer, tc_clocks *clocks) {
  tc_ctx *ctx = writer->trace->ctx;
  tc_profile_rows *self = TC_NEW(ctx, tc_profile_rows);
  if (!self) return NULL;
  *self = (tc_profile_rows){.writer = writer,
                            .clocks = clocks,
                            .sequences = tc_sequences_create(ctx, TC_PROFILE_TABLES),
                            .catalog = {ctx, &EVERY_DUMP},
                            .stacks = {&self->catalog},
                            .log = tc_change_log_make(ctx),
                            .callsites = {writer->tables, &self->stacks}};
  self->dumps = tc_heap_dumps_create(&self->stacks, clocks, &self->log);
  return tc_failed(ctx) ? NULL : self;
}

static void resolve_ended_dumps(tc_profile_rows *self) {
  while (!tc_failed(self->catalog.ctx) && tc_heap_dumps_work(self->dumps) != TC_STEP_DONE) continue;
}

void tc_profile_rows_read(tc_profile_rows *self, const tc_packet *packet, tc_time time) {
  const tc_payload *dump = NULL, *sample = NULL;
  bool changes_state = packet->clears_state || packet->follows_loss;
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number == PB_TracePacket_profile_packet) dump = payload;
    if (payload->number == PB_TracePacket_perf_sample) sample = payload;
    changes_state |= payload->number == PB_TracePacket_interned_data;
  }
  if (!dump && !sample && !changes_state) return;
  // The loader has counted what is wrong with the packet.
  tc_ctx *ctx = self->catalog.ctx;
  tc_time unused;
  ctx->is_muted = true;
  const tc_sequence *sequence = tc_sequences_enter(self->sequences, packet, &unused);
  ctx->is_muted = false;
  if (sequence && sample) tc_sample_rows_read(&self->samples, &self->stacks, sequence, sample->bytes, time);
  if (!sequence || !dump) return;
  tc_heap_dumps_add(self->dumps, sequence, dump->bytes);
  resolve_ended_dumps(self);
}

static void write_dump(tc_profile_rows *self, const tc_profile *dump) {
  tc_tables *tables = self->writer->tables;
  int64_t ts = dump->time.ns;
  int64_t upid = tc_index_cell(tc_process_at(self->writer->trace, (int32_t)dump->pid, ts));
  int64_t heap = tc_text_cell(tables, tc_catalog_string(&self->catalog, dump->heap));
  tc_writer_note_time(self->writer, ts);
  for (const tc_change_run *run = dump->content; run; run = run->next) {
    tc_str changes = tc_change_log_load(&self->log, run);
    uint32_t stack;
    for (uint64_t rise[TC_HEAP_VALUES]; tc_change_log_next(&changes, &stack, rise);) {
      const int64_t counts[] = {(int64_t)rise[TC_TOTAL_COUNT],
                                (int64_t)(rise[TC_UNRELEASED_COUNT] - rise[TC_TOTAL_COUNT])};
      const int64_t sizes[] = {(int64_t)rise[TC_TOTAL_BYTES],
                               (int64_t)(rise[TC_UNRELEASED_BYTES] - rise[TC_TOTAL_BYTES])};
      // Allocations, and then frees.
      for (size_t side = 0; side < 2; side++) {
        if (!counts[side] && !sizes[side]) continue;
        TC_ADD_ROW(tables, heap_profile_allocation, ts, upid, heap, tc_callsite_of(&self->callsites, stack),
                   counts[side], sizes[side]);
      }
    }
  }
}

bool tc_profile_rows_write_some(tc_profile_rows *self) {
  if (tc_sample_rows_write_some(&self->samples, self->writer, &self->callsites, self->clocks)) return true;
  if (self->has_ended) {
    write_dump(self, self->catalog.profiles.items[self->written_dumps++]);
  } else {
    self->has_ended = true;
    tc_heap_dumps_end(self->dumps);
    resolve_ended_dumps(self);
    tc_catalog_finish(&self->catalog, self->clocks);
    tc_callsites_write_frames(&self->callsites);
  }
  return self->written_dumps < self->catalog.profiles.count;
}
