// A Trace Event JSON file: the events, the names of threads and processes, metadata, and the kernel events as text.
#include "base/json_text.h"
#include "output/json/events.h"
#include "output/systrace/lines.h"
#include "timeline/consumer.h"

typedef struct {
  const tc_write_setup *setup;
  tc_trace *trace;
  tc_buf *out;
  tc_json_writer *events;
  tc_systrace_writer *lines;
} json_file;

static void *create(const tc_write_setup *setup) {
  json_file *file = TC_NEW(setup->trace->ctx, json_file);
  if (!file) return NULL;
  *file = (json_file){setup, setup->trace, setup->out, tc_json_writer_create(setup->trace, setup->out),
                      tc_systrace_writer_create(setup->trace, setup->out, true)};
  return file;
}

static bool has_kernel_text(const json_file *file) {
  return file->trace->has_kernel_events && !file->setup->is_portable;
}

// JSON input has its own names, except for what only its kernel text knows.
static bool adds_names(const json_file *file) {
  return !file->trace->is_from_json || (file->setup->is_portable && file->trace->has_kernel_events);
}

static bool open_events(void *self, uint32_t index) {
  (void)index;
  json_file *file = self;
  TC_BUF_PUT(file->out, "{\"traceEvents\":[");
  tc_json_writer_start(file->events, file->setup->is_measuring);
  return false;
}

static bool plan_events(void *self, tc_replay_plan *plan) {
  json_file *file = self;
  plan->lane = TC_LANE_EVENTS;
  plan->sink = tc_json_sink(file->events);
  return true;
}

static bool plan_portable(void *self, tc_replay_plan *plan) {
  json_file *file = self;
  *plan = (tc_replay_plan){TC_LANE_SYSTEM, tc_json_sink(file->events), .resolves_markers = true, .resolves_cpus = true};
  return file->setup->is_portable && file->trace->has_kernel_events;
}

static void put_text_item(json_file *file, int32_t pid, int64_t tid, const char *name, const char *key, tc_str text) {
  tc_json_start_metadata(file->events, pid, tid, name, key);
  tc_json_put_string(file->out, text);
  TC_BUF_PUT(file->out, "}}");
}

static void put_sort_index(json_file *file, int32_t pid, int64_t tid, const char *name, int32_t sort_index) {
  tc_json_start_metadata(file->events, pid, tid, name, "sort_index");
  tc_buf_put_int(file->out, sort_index);
  TC_BUF_PUT(file->out, "}}");
}

static bool name_process(void *self, uint32_t index) {
  json_file *file = self;
  const tc_trace *trace = file->trace;
  if (index == trace->identities.processes.count || !adds_names(file)) return false;
  if (!tc_selects_process(file->setup->selection, index)) return true;
  const tc_process *process = &trace->identities.processes.items[index];
  int32_t pid = process->written_pid;
  if (process->has_name) put_text_item(file, pid, 0, "process_name", "name", tc_trace_string(trace, process->name));
  if (process->labels) put_text_item(file, pid, 0, "process_labels", "labels", tc_trace_string(trace, process->labels));
  if (process->has_sort_index) put_sort_index(file, pid, 0, "process_sort_index", process->sort_index);
  if (process->start_ns != TC_NO_TIME && process->start_ns <= trace->last_slice_end_ns) {
    tc_json_start_metadata(file->events, pid, 0, "process_uptime_seconds", "uptime");
    tc_buf_put_byte(file->out, '"');
    tc_buf_put_int(file->out, (trace->last_slice_end_ns - process->start_ns) / 1000000000);
    TC_BUF_PUT(file->out, "\"}}");
  }
  return true;
}

static bool name_thread(void *self, uint32_t index) {
  json_file *file = self;
  const tc_trace *trace = file->trace;
  if (index == trace->identities.threads.count || !adds_names(file)) return false;
  const tc_thread *thread = &trace->identities.threads.items[index];
  if ((!index && !trace->has_kernel_events) || !tc_selects_process(file->setup->selection, thread->process))
    return true;
  int32_t pid = thread->process == TC_NONE ? 0 : trace->identities.processes.items[thread->process].written_pid;
  if (thread->name_rank)
    put_text_item(file, pid, thread->written_tid, "thread_name", "name", tc_trace_string(trace, thread->name));
  if (thread->has_sort_index) put_sort_index(file, pid, thread->written_tid, "thread_sort_index", thread->sort_index);
  return true;
}

static bool name_cpu(void *self, uint32_t index) {
  json_file *file = self;
  if (index == TC_MAX_CPUS || !file->setup->is_portable || !file->trace->has_kernel_events) return false;
  if (!index) put_text_item(file, TC_CPUS_PID, 0, "process_name", "name", TC_STR("CPUs"));
  if (!(file->trace->cpus_with_slices[index / 8] >> index % 8 & 1)) return true;
  tc_json_start_metadata(file->events, TC_CPUS_PID, index, "thread_name", "name");
  TC_BUF_PUT(file->out, "\"CPU ");
  tc_buf_put_uint(file->out, index);
  TC_BUF_PUT(file->out, "\"}}");
  return true;
}

static bool write_metadata(void *self, uint32_t index) {
  json_file *file = self;
  const tc_trace *trace = file->trace;
  if (!index) TC_BUF_PUT(file->out, "\n]");
  if (trace->is_from_json) return false;
  if (!index) TC_BUF_PUT(file->out, ",\n\"displayTimeUnit\":\"ns\",\n\"metadata\":{");
  if (index == trace->metadata.count) {
    tc_buf_put_byte(file->out, '}');
    return false;
  }
  if (index) tc_buf_put_byte(file->out, ',');
  tc_json_put_string(file->out, tc_trace_string(trace, trace->metadata.items[index].key));
  tc_buf_put_byte(file->out, ':');
  tc_buf_put(file->out, tc_buf_view(&trace->metadata.items[index].json));
  return true;
}

static bool copy_members(void *self, uint32_t index) {
  json_file *file = self;
  tc_store *store = file->trace->lanes[TC_LANE_DOCUMENT];
  if (!index) tc_store_rewind(store);
  tc_record record;
  if (!tc_store_next(store, &record)) return false;
  tc_buf_put(file->out, record.bytes);
  return true;
}

// The viewer splits rows at white space.
static void put_word(tc_buf *out, tc_str text) {
  while (text.size) {
    size_t size = 0;
    while (size < text.size && text.data[size] > ' ') size++;
    tc_json_put_escaped(out, tc_str_first(text, size));
    if (size < text.size) tc_buf_put_byte(out, '_');
    text = tc_str_skip(text, size + 1);
  }
}

// This is the legacy viewer's only source of process names for kernel events. It reads the pid and the name.
static bool dump_process(void *self, uint32_t index) {
  json_file *file = self;
  const tc_identities *ids = &file->trace->identities;
  if (!has_kernel_text(file) || file->trace->is_from_json) return false;
  if (!index)
    TC_BUF_PUT(file->out, ",\n\"androidProcessDump\":\"PROCESS DUMP\\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\\n");
  if (index == ids->processes.count) {
    tc_buf_put_byte(file->out, '"');
    return false;
  }
  const tc_process *process = &ids->processes.items[index];
  if (!process->name || !tc_selects_process(file->setup->selection, index)) return true;
  TC_BUF_PUT(file->out, "- ");
  tc_buf_put_int(file->out, process->pid);
  tc_buf_put_byte(file->out, ' ');
  tc_buf_put_int(file->out, process->parent == TC_NONE ? 0 : ids->processes.items[process->parent].pid);
  TC_BUF_PUT(file->out, " 0 0 0 0 S ");
  put_word(file->out, tc_trace_string(file->trace, process->name));
  TC_BUF_PUT(file->out, " -\\n");
  return true;
}

static bool open_lines(void *self, uint32_t index) {
  (void)index;
  json_file *file = self;
  if (!has_kernel_text(file)) return false;
  TC_BUF_PUT(file->out, ",\n\"systemTraceEvents\":\"");
  tc_systrace_write_header(file->lines);
  return false;
}

static bool plan_lines(void *self, tc_replay_plan *plan) {
  json_file *file = self;
  plan->lane = TC_LANE_SYSTEM;
  if (has_kernel_text(file)) plan->sink = tc_systrace_sink(file->lines);
  // Even with no line to write, since one replay must count what is dropped. Portable JSON has had its own.
  return !file->setup->is_portable || !file->trace->has_kernel_events;
}

static bool close_file(void *self, uint32_t index) {
  (void)index;
  json_file *file = self;
  if (has_kernel_text(file)) {
    tc_json_put_escaped(file->out, tc_buf_view(&file->trace->text_footer));
    if (!file->trace->is_from_json && !file->trace->has_clock_sync) tc_systrace_write_clock_sync(file->lines);
    tc_buf_put_byte(file->out, '"');
  }
  TC_BUF_PUT(file->out, "}\n");
  return false;
}

static const tc_part PARTS[] = {
    {open_events},
    {.plan = plan_events},
    {.plan = plan_portable},
    {name_process},
    {name_thread},
    {name_cpu},
    {write_metadata},
    {copy_members},
    {dump_process},
    {open_lines},
    {.plan = plan_lines},
    {close_file},
    {0},
};

const tc_writer tc_writer_json = {true, create, PARTS};
