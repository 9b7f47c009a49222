// Compiled for size.
#include "output/json/file.h"

#include <stdio.h>

#include "base/json_text.h"
#include "output/json/events.h"
#include "output/systrace/lines.h"

typedef struct {
  const tc_consumer_setup *setup;
  bool is_portable;
  tc_trace *trace;
  tc_buf *out;
  tc_json_id_table ids;
  tc_json_writer *events;
  tc_systrace_writer *lines;
} json_file;

static json_file *create(const tc_consumer_setup *setup, bool is_portable) {
  json_file *file = TC_NEW(setup->trace->ctx, json_file);
  if (!file) return NULL;
  *file = (json_file){setup, is_portable, setup->trace, setup->out};
  // People join portable JSON with other data by tid, so there a reused one stays as it is.
  if (!tc_json_id_table_fill(&file->ids, file->trace, is_portable)) return NULL;
  file->events = tc_json_writer_create(file->trace, &file->ids, file->out, is_portable);
  file->lines = tc_systrace_writer_create(file->trace, file->out, true);
  return file;
}

static void *create_default(const tc_consumer_setup *setup) { return create(setup, false); }
static void *create_portable(const tc_consumer_setup *setup) { return create(setup, true); }

static bool has_derived_events(const json_file *file) { return file->trace->has_kernel_events && file->is_portable; }

static bool has_kernel_text(const json_file *file) { return file->trace->has_kernel_events && !file->is_portable; }

// Verbatim events cannot name the threads that only the kernel's events know.
static bool adds_names(const json_file *file) {
  return !file->trace->kept_text.settles_names || has_derived_events(file);
}

static bool open_events(void *self, uint32_t index) {
  (void)index;
  json_file *file = self;
  TC_BUF_PUT(file->out, "{\"traceEvents\":[");
  file->trace->arrow_count = 0;
  tc_json_writer_start(file->events, file->setup->is_measuring);
  return false;
}

static bool plan_events(void *self, tc_replay_plan *plan) {
  json_file *file = self;
  plan->lane = TC_LANE_EVENTS;
  plan->sink = tc_json_sink(file->events);
  plan->wants.only_verbatim = true;
  return true;
}

static bool plan_portable(void *self, tc_replay_plan *plan) {
  json_file *file = self;
  static const tc_anomaly NO_FORM = {"not_portable", "kernel events that portable JSON has no form for, left out",
                                     TC_CAVEAT};
  plan->lane = TC_LANE_SYSTEM;
  plan->sink = tc_json_sink(file->events);
  plan->wants = (tc_wants){.markers = true,
                           .derived = TC_DERIVE_RUNS | TC_DERIVE_COUNTERS | TC_DERIVE_SLICES | TC_DERIVE_STATES,
                           .underived = &NO_FORM};
  return has_derived_events(file);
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
  int32_t pid = file->ids.of_process[index];
  if (process->has_name || process->label)
    put_text_item(file, pid, 0, "process_name", "name", tc_trace_string(trace, tc_shown_name(process)));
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
  tc_json_ids ids = file->ids.of_thread[index];
  if (thread->name_rank)
    put_text_item(file, ids.pid, ids.tid, "thread_name", "name", tc_trace_string(trace, thread->name));
  if (thread->has_sort_index) put_sort_index(file, ids.pid, ids.tid, "thread_sort_index", thread->sort_index);
  return true;
}

static void name_cpus_process(json_file *file, uint32_t machine) {
  const tc_origins *origins = &file->trace->origins;
  const char *label = origins->machines.count > 1 ? origins->machines.items[machine].name : NULL;
  char name[TC_MAX_MESSAGE_BYTES] = "CPUs";
  if (label) snprintf(name, sizeof name, "CPUs [%s]", label);
  put_text_item(file, tc_json_cpus_pid(file->trace, machine), 0, "process_name", "name", tc_str_of(name));
}

static bool name_cpus(void *self, uint32_t machine) {
  json_file *file = self;
  const tc_trace *trace = file->trace;
  if (machine == trace->origins.machines.count || !(has_derived_events(file) || trace->has_cpu_rows)) return false;
  if (machine != tc_main_machine(trace) && !trace->origins.machines.items[machine].has_kernel_events) return true;
  name_cpus_process(file, machine);
  for (uint32_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
    if (!(trace->scheduled_cpus[cpu / 8] >> cpu % 8 & 1)) continue;
    tc_json_start_metadata(file->events, tc_json_cpus_pid(trace, machine), cpu, "thread_name", "name");
    TC_BUF_PUT(file->out, "\"CPU ");
    tc_buf_put_uint(file->out, cpu);
    TC_BUF_PUT(file->out, "\"}}");
  }
  return true;
}

static bool write_metadata(void *self, uint32_t index) {
  json_file *file = self;
  const tc_trace *trace = file->trace;
  if (!index) TC_BUF_PUT(file->out, "\n]");
  if (trace->kept_text.settles_metadata) return false;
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

static bool list_package(void *self, uint32_t index) {
  json_file *file = self;
  const tc_trace *trace = file->trace;
  if (!trace->packages.count) return false;
  const tc_package *package = &trace->packages.items[index];
  tc_buf_put(file->out, index ? TC_STR(",\n{\"name\":") : TC_STR(",\n\"androidPackages\":[\n{\"name\":"));
  tc_json_put_string(file->out, tc_trace_string(trace, package->name));
  TC_BUF_PUT(file->out, ",\"uid\":");
  tc_buf_put_int(file->out, package->uid);
  TC_BUF_PUT(file->out, ",\"version_code\":");
  tc_buf_put_int(file->out, package->version_code);
  if (package->is_debuggable) TC_BUF_PUT(file->out, ",\"debuggable\":true");
  if (package->is_profileable_from_shell) TC_BUF_PUT(file->out, ",\"profileable_from_shell\":true");
  bool is_last = index + 1 == trace->packages.count;
  tc_buf_put(file->out, is_last ? TC_STR("}]") : TC_STR("}"));
  return !is_last;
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
  if (!has_kernel_text(file) || file->trace->kept_text.settles_process_list) return false;
  if (!index)
    TC_BUF_PUT(file->out, ",\n\"androidProcessDump\":\"PROCESS DUMP\\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\\n");
  if (index == ids->processes.count) {
    tc_buf_put_byte(file->out, '"');
    return false;
  }
  const tc_process *process = &ids->processes.items[index];
  if (!process->name || process->machine != tc_main_machine(file->trace)) return true;
  if (!tc_selects_process(file->setup->selection, index)) return true;
  TC_BUF_PUT(file->out, "- ");
  tc_buf_put_int(file->out, process->pid);
  tc_buf_put_byte(file->out, ' ');
  tc_buf_put_int(file->out, process->parent == TC_NONE ? 0 : ids->processes.items[process->parent].pid);
  TC_BUF_PUT(file->out, " 0 0 0 0 S ");
  put_word(file->out, tc_trace_string(file->trace, tc_shown_name(process)));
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
  if (has_kernel_text(file)) plan->sink = tc_systrace_sink(file->lines, plan->tasks);
  plan->wants.driver_markers = true;
  // Even with no line to write, since one replay must count what is dropped. Portable JSON has had its own.
  return !has_derived_events(file);
}

static bool close_file(void *self, uint32_t index) {
  (void)index;
  json_file *file = self;
  if (has_kernel_text(file)) {
    tc_json_put_escaped(file->out, tc_buf_view(&file->trace->kept_text.footer));
    if (!file->trace->kept_text.settles_clock_sync) tc_systrace_write_clock_sync(file->lines);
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
    {name_cpus},
    {write_metadata},
    {list_package},
    {copy_members},
    {dump_process},
    {open_lines},
    {.plan = plan_lines},
    {close_file},
    {0},
};

const tc_consumer tc_json_file = {
    .wants_events = true, .needs_identities = true, create_default, PARTS, TC_OUTPUT_JSON};
const tc_consumer tc_portable_json_file = {
    .wants_events = true, .needs_identities = true, create_portable, PARTS, TC_OUTPUT_JSON};
