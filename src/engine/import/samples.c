#include "engine/import/samples.h"

#include "enum_names.h"
#include "fields.h"
#include "profile/cpu_samples.h"
#include "timeline/owners.h"
#include "wire/flat.h"

enum { SAMPLES_PER_STEP = 1 << 12 };

#define SAMPLE(name) fields[PB_PerfSample_##name]

void tc_sample_rows_read(tc_sample_rows *self, tc_stacks *stacks, const tc_sequence *sequence, tc_str perf_sample,
                         tc_time time) {
  tc_ctx *ctx = stacks->catalog->ctx;
  TC_READ_FLAT(fields, perf_sample, PB_PerfSample_producer_event);
  tc_count_lost_samples(ctx, SAMPLE(kernel_records_lost).value, SAMPLE(sample_skipped_reason).value);
  if (SAMPLE(kernel_records_lost).value || SAMPLE(sample_skipped_reason).number || SAMPLE(producer_event).number)
    return;
  uint32_t *session = tc_map_entry(ctx, &self->session_by_sequence, sequence->index, 0);
  if (!session) return;
  if (!*session) *session = self->session_by_sequence.count;
  // A sample whose stack is empty or unknown still says what was running.
  tc_waiting_sample sample = {time,
                              (int32_t)SAMPLE(tid).value,
                              (uint32_t)SAMPLE(cpu).value,
                              tc_stacks_resolve(stacks, sequence, NULL, SAMPLE(callstack_iid).value),
                              *session - 1,
                              (uint8_t)SAMPLE(cpu_mode).value,
                              (uint8_t)SAMPLE(unwind_error).value,
                              SAMPLE(unwind_error).number != 0};
  TC_VEC_PUSH(ctx, &self->waiting, sample);
}

// The first name of both lists is "unknown".
#define NAME_CELL(tables, names, number) \
  tc_text_cell(tables, tc_str_of((names)[(number) < TC_COUNT_OF(names) ? (number) : 0]))

bool tc_sample_rows_write_some(tc_sample_rows *self, tc_table_writer *writer, tc_callsites *callsites,
                               tc_clocks *clocks) {
  tc_tables *tables = writer->tables;
  for (int count = 0; count < SAMPLES_PER_STEP && self->written < self->waiting.count; count++) {
    const tc_waiting_sample *sample = &self->waiting.items[self->written++];
    tc_time time = sample->time.state == TC_TIME_UNROUTED ? tc_clocks_retry(clocks, sample->time) : sample->time;
    // The loader has counted those without a usable time.
    if (time.state != TC_TIME_KNOWN || time.ns < 0) continue;
    tc_writer_note_time(writer, time.ns);
    TC_ADD_ROW(tables, perf_sample, time.ns, tc_index_cell(tc_thread_at(writer->trace, sample->tid, time.ns)),
               sample->cpu, NAME_CELL(tables, CPU_MODE_NAMES, sample->cpu_mode),
               tc_callsite_of(callsites, sample->stack),
               sample->has_unwind_error ? NAME_CELL(tables, UNWIND_ERROR_NAMES, sample->unwind_error) : TC_NULL,
               sample->session);
  }
  if (self->written < self->waiting.count) return true;
  TC_VEC_FREE(tables->ctx, &self->waiting);
  return false;
}
