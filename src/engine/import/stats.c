#include "engine/import/stats.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/words.h"
#include "fields.h"

// Those that the pipeline declares, ending with a NULL name: see tools/list-anomalies.js.
extern const tc_anomaly tc_known_anomalies[];

enum { MAX_BUFFERS = 1024, MAX_NAME_BYTES = 64 };

typedef struct {
  uint32_t field;
  const char *name, *severity, *description;
} figure;

#define SERVICE(field, severity, description) \
  { PB_TraceStats_##field, "traced_" #field, severity, description }
static const figure SERVICE_FIGURES[] = {
    SERVICE(producers_connected, "info", "producers connected to the tracing service"),
    SERVICE(data_sources_registered, "info", "data sources registered with the tracing service"),
    SERVICE(tracing_sessions, "info", "tracing sessions that were active"),
    SERVICE(total_buffers, "info", "buffers of all tracing sessions"),
    SERVICE(chunks_discarded, "info", "chunks that the service discarded before they reached a buffer"),
    SERVICE(patches_discarded, "info", "patches that the service discarded"),
    SERVICE(flushes_requested, "info", "flushes that the service asked for"),
    SERVICE(flushes_succeeded, "info", "flushes that succeeded"),
    SERVICE(flushes_failed, "data_loss", "flushes that failed or timed out"),
};

#define BUFFER(field, severity, description) \
  { PB_TraceStats_BufferStats_##field, "traced_buf_" #field, severity, description }
static const figure BUFFER_FIGURES[] = {
    BUFFER(buffer_size, "info", "the size of the buffer in bytes"),
    BUFFER(bytes_written, "info", "bytes written to the buffer"),
    BUFFER(bytes_overwritten, "info", "bytes that a ring buffer overwrote"),
    BUFFER(chunks_written, "info", "chunks written to the buffer"),
    BUFFER(chunks_overwritten, "info", "chunks that a ring buffer overwrote"),
    BUFFER(chunks_discarded, "info", "chunks that a full buffer discarded"),
    BUFFER(write_wrap_count, "info", "times that a ring buffer wrapped"),
    BUFFER(patches_failed, "data_loss", "patches whose chunk was gone"),
    BUFFER(abi_violations, "data_loss", "chunks that a producer wrote wrongly"),
    BUFFER(trace_writer_packet_loss, "data_loss", "times that a producer dropped packets"),
};

#define CPU(field, description) \
  { PB_FtraceCpuStats_##field, "ftrace_cpu_" #field, "info", description }
static const figure CPU_FIGURES[] = {
    CPU(entries, "events in the CPU's kernel buffer"),
    CPU(overrun, "events that the CPU's kernel buffer overwrote"),
    CPU(commit_overrun, "events lost to nested writes"),
    CPU(dropped_events, "events that the CPU's full kernel buffer dropped"),
    CPU(read_events, "events read from the CPU's kernel buffer"),
    CPU(bytes_read, "bytes read from the CPU's kernel buffer"),
};

static void set_stat(tc_stat_rows *self, const figure *stat, int64_t idx, const char *source, uint64_t value) {
  tc_tables *tables = self->tables;
  int64_t name = tc_text_cell(tables, tc_str_of(stat->name));
  uint32_t *number = tc_map_entry(tables->ctx, &self->row_by_key, (uint64_t)name, (uint64_t)idx);
  if (!number) return;
  if (!*number) {
    *number =
        1 + TC_ADD_ROW(tables, stats, name, idx, tc_text_cell(tables, tc_str_of(stat->severity)),
                       tc_text_cell(tables, tc_str_of(source)), 0, tc_text_cell(tables, tc_str_of(stat->description)));
  }
  TC_SET_CELL(tables, stats, value, *number - 1, (int64_t)value);
}

static void read_figures(tc_stat_rows *self, const figure *figures, size_t count, const char *suffix, int64_t idx,
                         tc_str message) {
  for (size_t index = 0; index < count; index++) {
    char name[MAX_NAME_BYTES];
    figure stat = figures[index];
    snprintf(name, sizeof name, "%s%s", stat.name, suffix);
    stat.name = name;
    set_stat(self, &stat, idx, "trace", tc_find_field(message, stat.field).value);
  }
}

void tc_stat_rows_read_trace_stats(tc_stat_rows *self, tc_str trace_stats) {
  read_figures(self, SERVICE_FIGURES, TC_COUNT_OF(SERVICE_FIGURES), "", TC_NULL, trace_stats);
  int64_t buffer = 0;
  TC_EACH_FIELD(field, trace_stats) {
    if (field.number != PB_TraceStats_buffer_stats || buffer == MAX_BUFFERS) continue;
    read_figures(self, BUFFER_FIGURES, TC_COUNT_OF(BUFFER_FIGURES), "", buffer++, field.bytes);
  }
}

void tc_stat_rows_read_ftrace_stats(tc_stat_rows *self, tc_str ftrace_stats) {
  bool is_start = tc_find_field(ftrace_stats, PB_FtraceStats_phase).value == PB_FtraceStats_Phase_START_OF_TRACE;
  TC_EACH_FIELD(field, ftrace_stats) {
    if (field.number != PB_FtraceStats_cpu_stats) continue;
    uint64_t cpu = tc_find_field(field.bytes, PB_FtraceCpuStats_cpu).value;
    if (cpu >= TC_MAX_CPUS) continue;
    read_figures(self, CPU_FIGURES, TC_COUNT_OF(CPU_FIGURES), is_start ? "_begin" : "_end", (int64_t)cpu, field.bytes);
  }
}

static const char *severity_of(const tc_anomaly *anomaly) {
  // What the recorder lost. Any other loss is damage.
  static const char RECORDER_LOSSES[] =
      "ftrace_lost_events ftrace_overrun packet_loss packet_without_state heap_dump_gap sched_switch_missed";
  if (anomaly->severity != TC_LOSS) return "notice";
  return tc_is_among(tc_str_of(anomaly->name), RECORDER_LOSSES) ? "data_loss" : "error";
}

static void set_anomaly(tc_stat_rows *self, const tc_anomaly *anomaly, uint64_t count) {
  set_stat(self, &(figure){0, anomaly->name, severity_of(anomaly), anomaly->text}, TC_NULL, "analysis", count);
}

void tc_stat_rows_finish(tc_stat_rows *self) {
  const tc_ctx *ctx = self->tables->ctx;
  for (const tc_anomaly *known = tc_known_anomalies; known->name; known++) set_anomaly(self, known, 0);
  for (size_t kind = 0; kind < ctx->count_kinds; kind++)
    set_anomaly(self, ctx->counts[kind].anomaly, ctx->counts[kind].count);
  for (size_t index = 0; index < ctx->warning_count; index++) {
    figure sentence = {0, "import_warning", severity_of(ctx->warning_kinds[index]), ctx->warnings[index]};
    set_stat(self, &sentence, (int64_t)index, "analysis", 1);
  }
}
