#include "engine/import/import.h"

#include "engine/import/events.h"
#include "engine/import/packets.h"
#include "engine/import/tracks.h"
#include "engine/tables/time_order.h"
#include "pipeline/replay.h"

struct tc_import {
  tc_env env;
  tc_table_writer writer;
  tc_stat_rows stats;
  tc_packet_rows *packets;
  tc_loader *loader;
  tc_sink sink;
  size_t stage;
  tc_replay *replay;
  tc_time_order order;
};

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
  tc_packet_watcher watcher = tc_packet_rows_watcher(self->packets);
  self->loader = tc_loader_create(&self->env, trace, true, &watcher);
  self->sink = tc_table_sink_create(&self->writer, keeps_ftrace_events);
  return tc_failed(ctx) ? NULL : self;
}

void tc_import_feed(tc_import *self, tc_str bytes) {
  uint8_t *room = tc_input_room(self->env.input, bytes.size);
  if (!room) return;
  tc_copy(room, bytes.data, bytes.size);
  tc_input_feed(self->env.input, bytes.size);
}

tc_tables *tc_import_tables(const tc_import *self) { return self->writer.tables; }

static tc_step load(tc_import *self) { return tc_loader_step(self->loader); }

static tc_step replay(tc_import *self, tc_lane lane) {
  if (!self->replay) {
    self->replay = tc_replay_start(self->writer.trace, &(tc_replay_plan){lane, self->sink, .resolves_markers = true});
    return TC_STEP_BUSY;
  }
  tc_step step = tc_replay_step(self->replay);
  if (step != TC_STEP_DONE) return step;
  tc_replay_destroy(self->replay);
  self->replay = NULL;
  tc_store_clear(self->writer.trace->lanes[lane]);
  return step;
}

static tc_step replay_system(tc_import *self) { return replay(self, TC_LANE_SYSTEM); }
static tc_step replay_events(tc_import *self) { return replay(self, TC_LANE_EVENTS); }

static tc_step write_packet_rows(tc_import *self) {
  return tc_packet_rows_write_some(self->packets) ? TC_STEP_BUSY : TC_STEP_DONE;
}

// NOLINTNEXTLINE(misc-redundant-expression)
_Static_assert(TC_NO_TIME == TC_NULL, "an unknown time is a NULL cell");

static tc_step write_identities(tc_import *self) {
  tc_tables *tables = self->writer.tables;
  const tc_identities *all = &self->writer.trace->identities;
  for (uint32_t upid = 0; upid < all->processes.count; upid++) {
    const tc_process *process = &all->processes.items[upid];
    TC_ADD_ROW(tables, process, process->pid, tc_pooled_cell(process->name), process->start_ns, process->end_ns,
               tc_index_cell(process->parent), process->has_uid ? process->uid : TC_NULL,
               tc_pooled_cell(process->cmdline));
  }
  for (uint32_t utid = 0; utid < all->threads.count; utid++) {
    const tc_thread *thread = &all->threads.items[utid];
    int64_t is_main = thread->process == TC_NONE ? TC_NULL : thread->tid == all->processes.items[thread->process].pid;
    int64_t name = thread->name ? thread->name : TC_GET_CELL(tables, thread, name, utid);
    TC_ADD_ROW(tables, thread, thread->tid, name, tc_index_cell(thread->process), thread->start_ns, thread->end_ns,
               is_main);
  }
  return TC_STEP_DONE;
}

static tc_step write_tracks(tc_import *self) {
  tc_track_rows_write(self->writer.tracks);
  return TC_STEP_DONE;
}

static tc_step put_in_order(tc_import *self, tc_time_order order) {
  if (self->order.table != order.table) self->order = order;
  return tc_time_order_step(self->writer.tables, &self->order) ? TC_STEP_BUSY : TC_STEP_DONE;
}

#define BY_TIME(table) &self->writer.tables->all[TC_TABLE_##table], TC_COLUMN_ts_OF_##table
#define REFERENCE(table, column) \
  { TC_COLUMN_OF(self->writer.tables, table, column), TC_ROW_COUNT(self->writer.tables, table) }

static tc_step order_slices(tc_import *self) {
  return put_in_order(
      self, (tc_time_order){BY_TIME(slice),
                            {REFERENCE(slice, parent_id), REFERENCE(flow, slice_out), REFERENCE(flow, slice_in)}});
}

static tc_step order_counters(tc_import *self) { return put_in_order(self, (tc_time_order){BY_TIME(counter)}); }
static tc_step order_allocations(tc_import *self) {
  return put_in_order(self, (tc_time_order){BY_TIME(heap_profile_allocation)});
}

static tc_step write_summary(tc_import *self) {
  tc_tables *tables = self->writer.tables;
  int64_t start = self->writer.start_ns, end = self->writer.end_ns;
  if (start > end) {
    start = end = 0;
  } else if (start == end && end < INT64_MAX) {
    end++;
  }
  TC_ADD_ROW(tables, trace_bounds, start, end);
  TC_ADD_ROW(tables, metadata, tc_text_cell(tables, TC_STR("trace_size_bytes")),
             (int64_t)tc_input_fed_bytes(self->env.input), TC_NULL);
  tc_stat_rows_finish(&self->stats);
  return TC_STEP_DONE;
}

tc_step tc_import_step(tc_import *self) {
  static tc_step (*const STAGES[])(tc_import *) = {
      load,         replay_system, replay_events,  write_packet_rows, write_identities,
      write_tracks, order_slices,  order_counters, order_allocations, write_summary};
  if (tc_failed(self->env.ctx)) return TC_STEP_FAILED;
  tc_step step = STAGES[self->stage](self);
  return step != TC_STEP_DONE || ++self->stage == TC_COUNT_OF(STAGES) ? step : TC_STEP_BUSY;
}
