// The tables of one trace. Import fills them; after that SQL only reads them. They cost 4 or 8 bytes a cell.
#pragma once

#include "base/pool.h"
#include "engine/tables/arg_sets.h"
#include "engine/tables/column.h"

// The columns of each table, as C(table, name, type). Those of type ROW come first.
// clang-format off
#define TC_COLUMNS_trace_bounds(C, t) C(t, start_ts, INT64) C(t, end_ts, INT64)
#define TC_COLUMNS_metadata(C, t) C(t, name, TEXT) C(t, int_value, INT64) C(t, str_value, TEXT)
#define TC_COLUMNS_process(C, t) C(t, upid, ROW) C(t, id, ROW) C(t, pid, INT64) C(t, name, TEXT) C(t, start_ts, INT64) \
  C(t, end_ts, INT64) C(t, parent_upid, INT32) C(t, uid, INT64) C(t, cmdline, TEXT) C(t, machine_id, INT32)
#define TC_COLUMNS_thread(C, t) C(t, utid, ROW) C(t, id, ROW) C(t, tid, INT64) C(t, name, TEXT) C(t, upid, INT32) \
  C(t, start_ts, INT64) C(t, end_ts, INT64) C(t, is_main_thread, INT32) C(t, machine_id, INT32)
#define TC_COLUMNS_machine(C, t) C(t, id, ROW) C(t, raw_id, INT64) C(t, name, TEXT)
#define TC_COLUMNS_sched(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, dur, INT64) C(t, cpu, INT32) C(t, utid, INT32) \
  C(t, end_state, TEXT) C(t, priority, INT32)
#define TC_COLUMNS_thread_state(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, dur, INT64) C(t, cpu, INT32) C(t, utid, INT32) \
  C(t, state, TEXT) C(t, io_wait, INT32) C(t, blocked_function, TEXT) C(t, waker_utid, INT32) C(t, waker_id, INT32) \
  C(t, irq_context, INT32)
#define TC_COLUMNS_OF_SLICES(C, t, id_type) C(t, id, id_type) C(t, ts, INT64) C(t, dur, INT64) C(t, track_id, INT32) \
  C(t, category, TEXT) C(t, name, TEXT) C(t, depth, INT32) C(t, parent_id, INT32) C(t, arg_set_id, INT32)
#define TC_COLUMNS_slice(C, t) TC_COLUMNS_OF_SLICES(C, t, ROW) C(t, thread_ts, INT64) C(t, thread_dur, INT64)
#define TC_COLUMNS_expected_frame_timeline_slice(C, t) TC_COLUMNS_OF_SLICES(C, t, INT32) C(t, upid, INT32) \
  C(t, display_frame_token, INT64) C(t, surface_frame_token, INT64) C(t, layer_name, TEXT)
#define TC_COLUMNS_actual_frame_timeline_slice(C, t) TC_COLUMNS_expected_frame_timeline_slice(C, t) \
  C(t, present_type, TEXT) C(t, on_time_finish, INT32) C(t, gpu_composition, INT32) C(t, jank_type, TEXT) \
  C(t, jank_severity_type, TEXT) C(t, prediction_type, TEXT) C(t, jank_tag, TEXT)
#define TC_COLUMNS_OF_TRACKS(C, t, id_type) C(t, id, id_type) C(t, name, TEXT) C(t, type, TEXT) C(t, parent_id, INT32)
#define TC_COLUMNS_OF_COUNTERS(C, t) TC_COLUMNS_OF_TRACKS(C, t, INT32) C(t, unit, TEXT) C(t, description, TEXT)
#define TC_MACHINE_ID(C, t) C(t, machine_id, INT32)
#define TC_COLUMNS_track(C, t) TC_COLUMNS_OF_TRACKS(C, t, ROW) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_thread_track(C, t) TC_COLUMNS_OF_TRACKS(C, t, INT32) C(t, utid, INT32) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_process_track(C, t) TC_COLUMNS_OF_TRACKS(C, t, INT32) C(t, upid, INT32) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_cpu_track(C, t) TC_COLUMNS_OF_TRACKS(C, t, INT32) C(t, cpu, INT64) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_gpu_track(C, t) TC_COLUMNS_OF_TRACKS(C, t, INT32) C(t, gpu_id, INT64) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_counter_track(C, t) TC_COLUMNS_OF_COUNTERS(C, t) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_cpu_counter_track(C, t) TC_COLUMNS_OF_COUNTERS(C, t) C(t, cpu, INT64) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_gpu_counter_track(C, t) TC_COLUMNS_OF_COUNTERS(C, t) C(t, gpu_id, INT64) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_process_counter_track(C, t) TC_COLUMNS_OF_COUNTERS(C, t) C(t, upid, INT32) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_thread_counter_track(C, t) TC_COLUMNS_OF_COUNTERS(C, t) C(t, utid, INT32) TC_MACHINE_ID(C, t)
#define TC_COLUMNS_counter(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, track_id, INT32) C(t, value, REAL)
#define TC_COLUMNS_flow(C, t) C(t, id, ROW) C(t, slice_out, INT32) C(t, slice_in, INT32) C(t, arg_set_id, INT32)
#define TC_COLUMNS_ftrace_event(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, name, TEXT) C(t, cpu, INT32) \
  C(t, utid, INT32) C(t, arg_set_id, INT32)
#define TC_COLUMNS_heap_profile_allocation(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, upid, INT32) C(t, heap_name, TEXT) \
  C(t, callsite_id, INT32) C(t, count, INT64) C(t, size, INT64)
#define TC_COLUMNS_perf_sample(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, utid, INT32) C(t, cpu, INT64) \
  C(t, cpu_mode, TEXT) C(t, callsite_id, INT32) C(t, unwind_error, TEXT) C(t, perf_session_id, INT32)
#define TC_COLUMNS_stack_profile_callsite(C, t) C(t, id, ROW) C(t, depth, INT32) C(t, parent_id, INT32) \
  C(t, frame_id, INT32)
#define TC_COLUMNS_stack_profile_frame(C, t) C(t, id, ROW) C(t, name, TEXT) C(t, mapping, INT32) C(t, rel_pc, INT64) \
  C(t, symbol_set_id, INT32) C(t, deobfuscated_name, TEXT)
#define TC_COLUMNS_stack_profile_mapping(C, t) C(t, id, ROW) C(t, build_id, TEXT) C(t, exact_offset, INT64) \
  C(t, start_offset, INT64) C(t, start, INT64) C(t, end, INT64) C(t, load_bias, INT64) C(t, name, TEXT)
#define TC_COLUMNS_android_logs(C, t) C(t, id, ROW) C(t, ts, INT64) C(t, utid, INT32) C(t, prio, INT32) \
  C(t, tag, TEXT) C(t, msg, TEXT)
#define TC_COLUMNS_package_list(C, t) C(t, id, ROW) C(t, package_name, TEXT) C(t, uid, INT64) C(t, debuggable, INT32) \
  C(t, profileable_from_shell, INT32) C(t, version_code, INT64)
#define TC_COLUMNS_stats(C, t) C(t, name, TEXT) C(t, idx, INT64) C(t, severity, TEXT) C(t, source, TEXT) \
  C(t, value, INT64) C(t, description, TEXT)

#define TC_TABLES(T) T(trace_bounds) T(metadata) T(process) T(thread) T(sched) T(slice) T(track) T(thread_track) \
  T(process_track) T(counter_track) T(cpu_counter_track) T(gpu_counter_track) T(process_counter_track) \
  T(thread_counter_track) T(counter) T(flow) T(ftrace_event) T(heap_profile_allocation) T(stats) T(thread_state) \
  T(cpu_track) T(gpu_track) T(expected_frame_timeline_slice) T(actual_frame_timeline_slice) T(android_logs) \
  T(package_list) T(perf_sample) T(stack_profile_callsite) T(stack_profile_frame) T(stack_profile_mapping) \
  T(machine)
// clang-format on

// These make TC_TABLE_slice and TC_COLUMN_dur_OF_slice, for instance.
#define TC_TABLE_ID(table) TC_TABLE_##table,
typedef enum { TC_TABLES(TC_TABLE_ID) TC_TABLE_COUNT } tc_table_id;
#define TC_COLUMN_ID(table, name, type) TC_COLUMN_##name##_OF_##table,
#define TC_COLUMN_IDS(table) enum { TC_COLUMNS_##table(TC_COLUMN_ID, table) TC_COLUMN_COUNT_OF_##table };
TC_TABLES(TC_COLUMN_IDS)

enum { TC_MAX_COLUMNS = 20, TC_MAX_ROWS = INT32_MAX };

typedef struct {
  const char *name;
  const char *column_names[TC_MAX_COLUMNS];
  tc_column columns[TC_MAX_COLUMNS];
  uint32_t column_count;
  uint32_t row_count;
} tc_table;

typedef struct {
  tc_ctx *ctx;
  // The trace's pool, so that most names come with their ids.
  tc_pool *strings;
  tc_arg_sets *args;
  tc_table all[TC_TABLE_COUNT];
} tc_tables;

// They last as long as the trace. NULL when out of memory.
tc_tables *tc_tables_create(tc_trace *trace);

static inline int64_t tc_text_cell(tc_tables *tables, tc_str text) {
  return tc_pool_add(tables->ctx, tables->strings, text);
}

// The same, but NULL for an empty string.
static inline int64_t tc_name_cell(tc_tables *tables, tc_str text) {
  return text.size ? tc_text_cell(tables, text) : TC_NULL;
}

// For an id in the pool, where 0 means none.
static inline int64_t tc_pooled_cell(uint32_t id) { return id ? (int64_t)id : TC_NULL; }
// For the number of a thread, process or track, which may be TC_NONE.
static inline int64_t tc_index_cell(uint32_t index) { return index == TC_NONE ? TC_NULL : (int64_t)index; }

// Fails the job, and returns row 0.
uint32_t tc_tables_refuse_row(tc_tables *tables, const tc_table *table);

// The cells are those of the columns from `first_column` on. Where the counts are constant, each column gets code of
// its own: one loop for all tables mispredicted so often that it took a tenth of an Android trace's load.
TC_INLINE uint32_t tc_tables_add_cells(tc_tables *tables, tc_table_id id, size_t first_column, const int64_t *cells,
                                       size_t cell_count) {
  tc_table *table = &tables->all[id];
  if (TC_UNLIKELY(table->row_count == TC_MAX_ROWS)) return tc_tables_refuse_row(tables, table);
  uint32_t row = table->row_count++;
#pragma GCC unroll 10
  for (size_t index = 0; index < cell_count; index++)
    tc_column_set(tables->ctx, &table->columns[first_column + index], row, cells[index]);
  return row;
}

// Both take a cell for each column but those of type ROW, and return the number of the row.
uint32_t tc_tables_add_row(tc_tables *tables, tc_table_id id, const int64_t *cells, size_t cell_count);
#define TC_ADD_ROW(tables, table, ...)                                                                   \
  tc_tables_add_cells(tables, TC_TABLE_##table, TC_COLUMN_COUNT_OF_##table - TC_CELL_COUNT(__VA_ARGS__), \
                      (const int64_t[]){__VA_ARGS__}, TC_CELL_COUNT(__VA_ARGS__))
#define TC_CELL_COUNT(...) (sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

#define TC_COLUMN_OF(tables, table, name) (&(tables)->all[TC_TABLE_##table].columns[TC_COLUMN_##name##_OF_##table])
#define TC_GET_CELL(tables, table, name, row) tc_column_get(TC_COLUMN_OF(tables, table, name), row)
#define TC_SET_CELL(tables, table, name, row, cell) \
  tc_column_set((tables)->ctx, TC_COLUMN_OF(tables, table, name), row, cell)
#define TC_ROW_COUNT(tables, table) ((tables)->all[TC_TABLE_##table].row_count)
