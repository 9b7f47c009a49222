#include "engine/import/import.h"

#include "engine/import/events.h"
#include "engine/import/frames.h"
#include "engine/import/packets.h"
#include "engine/import/states.h"
#include "engine/import/tracks.h"
#include "engine/tables/time_order.h"
#include "pipeline/driver.h"

struct tc_import {
  tc_env env;
  tc_table_writer writer;
  tc_stat_rows stats;
  tc_packet_rows *packets;
  tc_driver *driver;
  tc_sink sink;
  tc_time_order order;
  uint64_t fed_bytes;
  // Reading stops at damage, which may be long before the end of the input.
  bool has_read_trace, has_input_ended;
};

static bool plan_lane(tc_import *self, tc_replay_plan *plan, tc_lane lane) {
  tc_wants wants = {.markers = true,
                    .derived = TC_DERIVE_COUNTERS | TC_DERIVE_SLICES | TC_DERIVE_STATES,
                    .all_kernels = true,
                    .states = tc_state_rows(&self->writer)};
  *plan = (tc_replay_plan){lane, self->sink, wants, .is_last_of_lane = true};
  return true;
}

static bool plan_system(void *self, tc_replay_plan *plan) { return plan_lane(self, plan, TC_LANE_SYSTEM); }
static bool plan_events(void *self, tc_replay_plan *plan) { return plan_lane(self, plan, TC_LANE_EVENTS); }

static bool write_packet_rows(void *state, uint32_t piece) {
  (void)piece;
  return tc_packet_rows_write_some(((tc_import *)state)->packets);
}

// NOLINTNEXTLINE(misc-redundant-expression)
_Static_assert(TC_NO_TIME == TC_NULL, "an unknown time is a NULL cell");

static bool write_identities(void *state, uint32_t piece) {
  (void)piece;
  tc_import *self = state;
  tc_tables *tables = self->writer.tables;
  const tc_identities *all = &self->writer.trace->identities;
  for (uint32_t upid = 0; upid < all->processes.count; upid++) {
    const tc_process *process = &all->processes.items[upid];
    TC_ADD_ROW(tables, process, process->pid, tc_pooled_cell(process->name), process->start_ns, process->end_ns,
               tc_index_cell(process->parent), process->has_uid ? process->uid : TC_NULL,
               tc_pooled_cell(process->cmdline), process->machine);
  }
  for (uint32_t utid = 0; utid < all->threads.count; utid++) {
    const tc_thread *thread = &all->threads.items[utid];
    int64_t is_main = thread->process == TC_NONE ? TC_NULL : thread->tid == all->processes.items[thread->process].pid;
    int64_t name = thread->name ? thread->name : TC_GET_CELL(tables, thread, name, utid);
    TC_ADD_ROW(tables, thread, thread->tid, name, tc_index_cell(thread->process), thread->start_ns, thread->end_ns,
               is_main, thread->machine);
  }
  const tc_origins *origins = &self->writer.trace->origins;
  for (uint32_t id = 0; id < origins->machines.count; id++) {
    const tc_machine *machine = &origins->machines.items[id];
    TC_ADD_ROW(tables, machine, (int64_t)machine->raw_id,
               machine->name ? tc_text_cell(tables, tc_str_of(machine->name)) : TC_NULL);
  }
  tc_track_rows_write(self->writer.tracks);
  return false;
}

// Returns whether there is more to do.
static bool put_in_order(tc_import *self, uint32_t piece, tc_time_order order) {
  if (!piece) self->order = order;
  return tc_time_order_step(self->writer.tables, &self->order);
}

#define BY_TIME(table) &self->writer.tables->all[TC_TABLE_##table], TC_COLUMN_ts_OF_##table
#define REFERENCE(table, column) \
  { TC_COLUMN_OF(self->writer.tables, table, column), TC_ROW_COUNT(self->writer.tables, table) }

static bool order_slices(void *state, uint32_t piece) {
  tc_import *self = state;
  tc_time_order order = {BY_TIME(slice),
                         {REFERENCE(slice, parent_id), REFERENCE(flow, slice_out), REFERENCE(flow, slice_in),
                          REFERENCE(actual_frame_timeline_slice, id), REFERENCE(expected_frame_timeline_slice, id)}};
  if (put_in_order(self, piece, order)) return true;
  tc_frame_rows_finish(self->writer.tables);
  return false;
}

static bool order_counters(void *state, uint32_t piece) {
  tc_import *self = state;
  return put_in_order(self, piece, (tc_time_order){BY_TIME(counter)});
}

static bool order_allocations(void *state, uint32_t piece) {
  tc_import *self = state;
  return put_in_order(self, piece, (tc_time_order){BY_TIME(heap_profile_allocation)});
}

static bool order_samples(void *state, uint32_t piece) {
  tc_import *self = state;
  return put_in_order(self, piece, (tc_time_order){BY_TIME(perf_sample)});
}

static bool write_package(void *state, uint32_t index) {
  const tc_table_writer *writer = &((tc_import *)state)->writer;
  if (index == writer->trace->packages.count) return false;
  const tc_package *package = &writer->trace->packages.items[index];
  TC_ADD_ROW(writer->tables, package_list, package->name, package->uid, package->is_debuggable,
             package->is_profileable_from_shell, package->version_code);
  return true;
}

static bool write_summary(void *state, uint32_t piece) {
  (void)piece;
  tc_import *self = state;
  tc_tables *tables = self->writer.tables;
  int64_t start = self->writer.start_ns, end = self->writer.end_ns;
  if (start > end) {
    start = end = 0;
  } else if (start == end && end < INT64_MAX) {
    end++;
  }
  TC_ADD_ROW(tables, trace_bounds, start, end);
  TC_ADD_ROW(tables, metadata, tc_text_cell(tables, TC_STR("trace_size_bytes")), (int64_t)self->fed_bytes, TC_NULL);
  tc_stat_rows_finish(&self->stats);
  return false;
}

static const tc_part PARTS[] = {
    {.plan = plan_system},
    {.plan = plan_events},
    {write_packet_rows, .has_big_pieces = true},
    {write_identities},
    {order_slices, .has_big_pieces = true},
    {order_counters, .has_big_pieces = true},
    {order_allocations, .has_big_pieces = true},
    {order_samples, .has_big_pieces = true},
    {write_package},
    {write_summary},
    {0},
};

static void *start_tables(const tc_consumer_setup *setup) {
  tc_import *self = setup->context;
  self->has_read_trace = true;
  return self;
}

// Rows refer to threads by number, so they need not wait for the final names.
static const tc_consumer TABLES = {.wants_events = true, .needs_identities = false, start_tables, PARTS, TC_OUTPUT_SQL};

tc_import *tc_import_create(tc_ctx *ctx, bool keeps_ftrace_events) {
  tc_import *self = TC_NEW(ctx, tc_import);
  // Nothing spills: the tables will take more memory than the records do.
  tc_trace *trace = tc_trace_create(ctx, UINT64_MAX / 2);
  tc_tables *tables = tc_failed(ctx) ? NULL : tc_tables_create(trace);
  if (!self || !tables) return NULL;
  self->env = (tc_env){.ctx = ctx, .input = tc_input_create(ctx)};
  self->writer = (tc_table_writer){trace, tables, tc_track_rows_create(trace, tables), INT64_MAX, INT64_MIN};
  self->stats.tables = tables;
  self->packets = tc_packet_rows_create(&self->writer, &self->stats);
  self->sink = tc_table_sink_create(&self->writer, keeps_ftrace_events);
  tc_packet_watcher watcher = tc_packet_rows_watcher(self->packets);
  self->driver = tc_driver_create(&self->env, &(tc_driver_setup){&TABLES, &self->env.output, self, trace, watcher});
  return tc_failed(ctx) ? NULL : self;
}

void tc_import_feed(tc_import *self, tc_str bytes) {
  self->fed_bytes += bytes.size;
  self->has_input_ended = !bytes.size;
  uint8_t *room = self->has_read_trace ? NULL : tc_input_room(self->env.input, bytes.size);
  if (!room) return;
  tc_copy(room, bytes.data, bytes.size);
  tc_input_feed(self->env.input, bytes.size);
}

tc_step tc_import_step(tc_import *self) {
  if (tc_failed(self->env.ctx)) return TC_STEP_FAILED;
  return self->has_read_trace && !self->has_input_ended ? TC_STEP_NEED_INPUT : tc_driver_step(self->driver);
}

tc_tables *tc_import_tables(const tc_import *self) { return self->writer.tables; }
