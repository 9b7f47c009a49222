#include "engine/rpc/metrics.h"

#include <stdlib.h>

#include "engine/rpc/batch.h"
#include "engine/rpc/message_text.h"
#include "wire/cold.h"

typedef Tc__Rpc__TraceStats__Stat stat_message;

static tc_str text_of(const tc_tables *tables, int64_t cell) { return tc_pool_get(tables->strings, (uint32_t)cell); }

// NULL for a NULL cell.
static char *c_string_of(tc_ctx *ctx, tc_arena *arena, const tc_tables *tables, int64_t cell) {
  return cell == TC_NULL ? NULL : tc_valid_text(ctx, arena, text_of(tables, cell));
}

static int64_t metadata_cell(const tc_tables *tables, const char *name, const tc_column *column) {
  for (uint32_t row = 0; row < TC_ROW_COUNT(tables, metadata); row++) {
    if (tc_str_equals(text_of(tables, TC_GET_CELL(tables, metadata, name, row)), tc_str_of(name))) {
      return tc_column_get(column, row);
    }
  }
  return TC_NULL;
}

static bool stat_has_severity(const tc_tables *tables, uint32_t row, const char *severity) {
  return tc_str_equals(text_of(tables, TC_GET_CELL(tables, stats, severity, row)), tc_str_of(severity));
}

static int64_t count_stats(const tc_tables *tables, const char *severity) {
  int64_t count = 0;
  for (uint32_t row = 0; row < TC_ROW_COUNT(tables, stats); row++) {
    count += stat_has_severity(tables, row, severity) && TC_GET_CELL(tables, stats, value, row) > 0;
  }
  return count;
}

#define SET_INT(message, field, cell) ((message)->field = (cell), (message)->has_##field = (message)->field != TC_NULL)

static void describe_trace(tc_ctx *ctx, tc_arena *arena, const tc_tables *tables, Tc__Rpc__TraceMetadata *out) {
  const tc_column *ints = TC_COLUMN_OF(tables, metadata, int_value);
  const tc_column *texts = TC_COLUMN_OF(tables, metadata, str_value);
  uint32_t switches = TC_ROW_COUNT(tables, sched);
  int64_t start = TC_GET_CELL(tables, trace_bounds, start_ts, 0), end = TC_GET_CELL(tables, trace_bounds, end_ts, 0);
  int64_t first_switch = switches ? TC_GET_CELL(tables, sched, ts, 0) : 0;
  int64_t last_switch = switches ? TC_GET_CELL(tables, sched, ts, switches - 1) : 0;
  SET_INT(out, trace_duration_ns, tc_wrapping_sub(end, start));
  SET_INT(out, sched_duration_ns, tc_wrapping_sub(last_switch, first_switch));
  SET_INT(out, trace_size_bytes, metadata_cell(tables, "trace_size_bytes", ints));
  SET_INT(out, tracing_started_ns, metadata_cell(tables, "tracing_started_ns", ints));
  SET_INT(out, android_sdk_version, metadata_cell(tables, "android_sdk_version", ints));
  SET_INT(out, data_loss_count, count_stats(tables, "data_loss"));
  SET_INT(out, error_count, count_stats(tables, "error"));
  out->trace_uuid = c_string_of(ctx, arena, tables, metadata_cell(tables, "trace_uuid", texts));
  out->android_build_fingerprint =
      c_string_of(ctx, arena, tables, metadata_cell(tables, "android_build_fingerprint", texts));
  out->unique_session_name = c_string_of(ctx, arena, tables, metadata_cell(tables, "unique_session_name", texts));
}

static int compare_stats(const void *left, const void *right) {
  const stat_message *a = *(stat_message *const *)left;
  const stat_message *b = *(stat_message *const *)right;
  int order = strcmp(a->name, b->name);
  return order ? order : (a->idx > b->idx) - (a->idx < b->idx);
}

static void list_stats(tc_ctx *ctx, tc_arena *arena, const tc_tables *tables, Tc__Rpc__TraceStats *out) {
  uint32_t count = TC_ROW_COUNT(tables, stats);
  stat_message *stats = tc_alloc(ctx, count, sizeof *stats);
  out->stat = tc_alloc(ctx, count, sizeof(void *));
  if (!stats || !out->stat) return;
  for (uint32_t row = 0; row < count; row++) {
    stat_message *stat = out->stat[out->n_stat++] = &stats[row];
    int64_t idx = TC_GET_CELL(tables, stats, idx, row);
    bool is_from_trace = tc_str_equals(text_of(tables, TC_GET_CELL(tables, stats, source, row)), TC_STR("trace"));
    tc__rpc__trace_stats__stat__init(stat);
    stat->name = c_string_of(ctx, arena, tables, TC_GET_CELL(tables, stats, name, row));
    stat->has_idx = idx != TC_NULL;
    stat->idx = (uint32_t)idx;
    stat->has_severity = stat->has_source = true;
    stat->severity = stat_has_severity(tables, row, "error")       ? TC__RPC__TRACE_STATS__SEVERITY__SEVERITY_ERROR
                     : stat_has_severity(tables, row, "data_loss") ? TC__RPC__TRACE_STATS__SEVERITY__SEVERITY_DATA_LOSS
                                                                   : TC__RPC__TRACE_STATS__SEVERITY__SEVERITY_INFO;
    stat->source =
        is_from_trace ? TC__RPC__TRACE_STATS__SOURCE__SOURCE_TRACE : TC__RPC__TRACE_STATS__SOURCE__SOURCE_ANALYSIS;
    SET_INT(stat, count, TC_GET_CELL(tables, stats, value, row));
  }
  qsort(out->stat, count, sizeof(void *), compare_stats);
}

static void put_result(tc_ctx *ctx, const ProtobufCMessage *metrics, int format, Tc__Rpc__MetricResult *result) {
  tc_buf out = tc_buf_make(ctx);
  if (format == TC__RPC__METRIC_ARGS__FORMAT__BINARY_PROTOBUF) {
    tc_cold_pack(&out, metrics);
    result->has_metrics = true;
    result->metrics = (ProtobufCBinaryData){out.size, out.data};
  } else if (format == TC__RPC__METRIC_ARGS__FORMAT__TEXTPROTO) {
    tc_message_put_text(&out, metrics);
    result->metrics_as_prototext = (char *)tc_buf_c_string(&out);
  } else if (format == TC__RPC__METRIC_ARGS__FORMAT__JSON) {
    tc_message_put_json(&out, metrics);
    result->metrics_as_json = (char *)tc_buf_c_string(&out);
  } else {
    result->error = "Unknown format of metrics";
  }
}

void tc_metrics_compute(tc_ctx *ctx, const tc_tables *tables, const Tc__Rpc__MetricArgs *args,
                        Tc__Rpc__MetricResult *result) {
  if (!args) {
    result->error = "The request has no compute_metric_args";
    return;
  }
  tc_arena arena = {0};
  Tc__Rpc__TraceMetrics metrics = TC__RPC__TRACE_METRICS__INIT;
  Tc__Rpc__TraceMetadata metadata = TC__RPC__TRACE_METADATA__INIT;
  Tc__Rpc__TraceStats stats = TC__RPC__TRACE_STATS__INIT;
  for (size_t index = 0; index < args->n_metric_names; index++) {
    const char *name = args->metric_names[index];
    if (strcmp(name, "trace_metadata") == 0) {
      metrics.trace_metadata = &metadata;
    } else if (strcmp(name, "trace_stats") == 0) {
      metrics.trace_stats = &stats;
    } else {
      tc_buf error = tc_buf_make(ctx);
      TC_BUF_PUT(&error, "Unknown metric ");
      tc_buf_put(&error, tc_str_of(name));
      result->error = tc_valid_text(ctx, &arena, tc_buf_view(&error));
      return;
    }
  }
  if (!tables) {
    result->error = "No trace is loaded";
    return;
  }
  if (metrics.trace_metadata) describe_trace(ctx, &arena, tables, &metadata);
  if (metrics.trace_stats) list_stats(ctx, &arena, tables, &stats);
  put_result(ctx, &metrics.base, (int)args->format, result);
}
