#include "engine/import/events.h"

#include "base/limits.h"
#include "engine/import/arg_cells.h"
#include "engine/import/frames.h"
#include "engine/import/tracks.h"
#include "fields.h"

static const tc_anomaly MISSED_SWITCH = {"sched_switch_missed",
                                         "runs of a thread whose closing switch is missing, left without an end"};
static const tc_anomaly ONLY_JSON = {"not_sql", "events that only JSON can hold, such as object snapshots, left out",
                                     TC_CAVEAT};

enum { CACHED_EVENT_NAMES = 1 << 10 };

typedef struct {
  uint32_t row;
  int32_t pid;
} cpu_run;

// A slice's handle is its row plus 1, so that 0 is none. The same goes for the rows here.
typedef struct {
  tc_table_writer *writer;
  tc_tables *tables;
  bool keeps_ftrace_events;
  // By origin, each NULL until it is needed, and by CPU.
  TC_VEC(cpu_run *) runs;
  // Ids in the pool, or 0.
  uint32_t event_names[CACHED_EVENT_NAMES];
} table_sink;

// NULL when out of memory.
static cpu_run *run_on(table_sink *self, uint32_t cpu) {
  const tc_trace *trace = self->writer->trace;
  while (self->runs.count <= trace->origin) {
    if (!TC_VEC_PUSH(trace->ctx, &self->runs, NULL)) return NULL;
  }
  cpu_run **runs = &self->runs.items[trace->origin];
  if (!*runs) *runs = tc_alloc(trace->ctx, TC_MAX_CPUS, sizeof **runs);
  return *runs ? *runs + cpu : NULL;
}

static void add_switch(table_sink *self, const tc_kernel_event *event) {
  tc_tables *tables = self->tables;
  // To the pipeline an empty name is none. It stays in the table unless the thread gets a better one.
  if (!event->next_comm && event->next_thread != TC_NONE) TC_SET_CELL(tables, thread, name, event->next_thread, 0);
  cpu_run *run = run_on(self, event->cpu);
  if (!run) return;
  uint32_t *running = &run->row;
  if (*running && run->pid != event->prev_pid) {
    tc_count(tables->ctx, &MISSED_SWITCH);
  } else if (*running) {
    TC_SET_CELL(tables, sched, dur, *running - 1,
                tc_wrapping_sub(event->ts_ns, TC_GET_CELL(tables, sched, ts, *running - 1)));
    TC_SET_CELL(tables, sched, end_state, *running - 1, tc_task_state_name(self->writer->trace, event->prev_state));
  }
  run->pid = event->next_pid;
  *running = 1 + TC_ADD_ROW(tables, sched, event->ts_ns, -1, event->cpu, tc_index_cell(event->next_thread), TC_NULL,
                            event->next_prio);
}

static int64_t event_name(table_sink *self, const tc_kernel_event *event) {
  uint32_t number = event->number;
  tc_str name = event->name;
  if (event->kind != TC_KERNEL_OTHER) {
    bool is_switch = event->kind == TC_KERNEL_SWITCH;
    number = is_switch ? PB_FtraceEvent_sched_switch : PB_FtraceEvent_sched_waking;
    name = is_switch ? TC_STR("sched_switch") : TC_STR("sched_waking");
  } else if (number == PB_FtraceEvent_generic) {
    return tc_name_cell(self->tables, tc_find_field(event->payload, PB_GenericFtraceEvent_event_name).bytes);
  }
  if (!number || number >= CACHED_EVENT_NAMES) return tc_name_cell(self->tables, name);
  if (!self->event_names[number]) self->event_names[number] = (uint32_t)tc_text_cell(self->tables, name);
  return self->event_names[number];
}

static void on_kernel_event(void *state, const tc_kernel_event *event) {
  table_sink *self = state;
  // The first compact switch of a CPU is only half an event, and a comment in a text is none.
  if (event->thread == TC_NONE) return;
  tc_writer_note_time(self->writer, event->ts_ns);
  bool is_settled = event->ts_ns >= self->writer->trace->ftrace_settled_ns;
  if (event->kind == TC_KERNEL_SWITCH && is_settled && event->cpu < TC_MAX_CPUS) add_switch(self, event);
  if (!self->keeps_ftrace_events) return;
  int64_t args = tc_arg_sets_add_kernel_event(self->tables->args, event);
  int64_t name = event_name(self, event);
  TC_ADD_ROW(self->tables, ftrace_event, event->ts_ns, name, event->cpu, event->thread, args);
}

static int64_t row_cell(uint32_t handle) { return handle ? (int64_t)handle - 1 : TC_NULL; }

static void add_log_entry(table_sink *self, const tc_slice *entry) {
  int64_t cells[2];
  tc_cells_of_args(self->writer, entry->args, (const char *const[]){"prio", "msg", NULL}, cells);
  TC_ADD_ROW(self->tables, android_logs, entry->start.ts_ns, entry->place.thread, cells[0],
             tc_text_cell(self->tables, entry->name.str), cells[1]);
}

// Only a kernel without switches gives its runs as slices. The handle of one is its row of `sched`, plus 1.
static uint32_t begin_run(table_sink *self, const tc_slice *run) {
  int64_t priority;
  tc_cells_of_args(self->writer, run->args, (const char *const[]){"prio", NULL}, &priority);
  return 1 +
         TC_ADD_ROW(self->tables, sched, run->start.ts_ns, -1, run->place.cpu, run->place.author, TC_NULL, priority);
}

static void end_run(table_sink *self, const tc_slice *run, const tc_slice_end *end) {
  int64_t end_state;
  tc_cells_of_args(self->writer, end->args, (const char *const[]){"end_state", NULL}, &end_state);
  TC_SET_CELL(self->tables, sched, dur, run->handle - 1, end->at.ts_ns - run->start.ts_ns);
  TC_SET_CELL(self->tables, sched, end_state, run->handle - 1, end_state);
}

static void add_slice(table_sink *self, tc_slice *slice, int64_t dur) {
  tc_table_writer *writer = self->writer;
  tc_writer_note_time(writer, slice->start.ts_ns);
  if (slice->variety == TC_LOG_ENTRY) add_log_entry(self, slice);
  if (slice->row == TC_ON_CPU) slice->handle = begin_run(self, slice);
  if (slice->variety == TC_STATE || slice->variety == TC_LOG_ENTRY || slice->row == TC_ON_CPU) return;
  int64_t name = tc_writer_name(writer, slice->name);
  int64_t category = tc_writer_name(writer, slice->category);
  int64_t track = tc_track_of_slice(writer->tracks, slice, name);
  int64_t args = tc_arg_sets_add_event(self->tables->args, slice->args);
  int64_t thread_ts = slice->start.has_thread_ns ? slice->start.thread_ns : TC_NULL;
  slice->handle =
      1 + TC_ADD_ROW(self->tables, slice, slice->start.ts_ns, dur, track, category, name, slice->depth,
                     row_cell(slice->parent_handle), args, thread_ts, slice->start.has_thread_ns && !dur ? 0 : TC_NULL);
  if (slice->row == TC_ON_TRACK) tc_frame_rows_add(writer, slice, slice->handle - 1);
}

static void on_begin(void *self, tc_slice *slice) { add_slice(self, slice, -1); }
static void on_instant(void *self, tc_slice *slice) { add_slice(self, slice, 0); }

static void on_end(void *state, const tc_slice *slice, const tc_slice_end *end) {
  table_sink *self = state;
  tc_tables *tables = self->tables;
  if (end->is_missing) return;
  tc_writer_note_time(self->writer, end->at.ts_ns);
  if (slice->row == TC_ON_CPU) end_run(self, slice, end);
  if (!slice->handle || slice->row == TC_ON_CPU) return;
  uint32_t row = slice->handle - 1;
  TC_SET_CELL(tables, slice, dur, row, tc_wrapping_sub(end->at.ts_ns, slice->start.ts_ns));
  if (slice->start.has_thread_ns && end->at.has_thread_ns) {
    TC_SET_CELL(tables, slice, thread_dur, row, tc_wrapping_sub(end->at.thread_ns, slice->start.thread_ns));
  }
  if (!end->args.size) return;
  int64_t args = tc_arg_sets_add_end(tables->args, TC_GET_CELL(tables, slice, arg_set_id, row), end->args);
  TC_SET_CELL(tables, slice, arg_set_id, row, args);
}

static void on_sample(void *state, const tc_sample *sample) {
  tc_table_writer *writer = ((table_sink *)state)->writer;
  if (sample->is_unsettled) return;
  tc_writer_note_time(writer, sample->ts_ns);
  int64_t track = tc_track_of_counter(writer->tracks, sample->place.track, TC_ROW_COUNT(writer->tables, counter));
  TC_ADD_ROW(writer->tables, counter, sample->ts_ns, track, tc_real_cell(sample->value));
}

static void on_arrow(void *state, const tc_arrow *arrow) {
  if (!arrow->from.handle || !arrow->to.handle) return;
  TC_ADD_ROW(((table_sink *)state)->tables, flow, row_cell(arrow->from.handle), row_cell(arrow->to.handle), TC_NULL);
}

static void on_json_only(void *state, const tc_json_only_event *only) {
  // Metadata is no event, and a memory dump has been counted as a packet.
  if (only->event.start.ts_ns != TC_NO_TIME && !only->has_own_pid)
    tc_count(((table_sink *)state)->tables->ctx, &ONLY_JSON);
}

tc_sink tc_table_sink_create(tc_table_writer *writer, bool keeps_ftrace_events) {
  table_sink *self = TC_NEW(writer->trace->ctx, table_sink);
  if (self) {
    self->writer = writer;
    self->tables = writer->tables;
    self->keeps_ftrace_events = keeps_ftrace_events;
  }
  return (tc_sink){self, on_kernel_event, on_begin, on_end, on_instant, on_sample, on_arrow, on_json_only};
}
