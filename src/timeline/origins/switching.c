#include "timeline/origins/switching.h"

#include "timeline/task_state.h"

enum { DEFAULT_PAGE_BYTES = 4096 };
// Linux gives no pid this high.
enum { FIRST_ALIAS = 10000001 };

// clang-format off
#define EACH_MEMBER(X) \
  X(lanes[TC_LANE_SYSTEM]) X(lanes[TC_LANE_EVENTS]) X(lanes[TC_LANE_DOCUMENT]) X(waiting) X(ftrace_start_ns) \
  X(ftrace_settled_ns) X(first_ns) X(last_ns) X(first_data_ns) X(last_data_ns) X(kernel_version) X(page_bytes) \
  X(kept_text)
// clang-format on

static void restore(tc_trace *trace, const tc_origin_state *state) {
#define RESTORE(member) trace->member = state->member;
  EACH_MEMBER(RESTORE)
}

void tc_trace_start_afresh(tc_trace *trace) {
  tc_origin_state state = {.waiting = tc_store_create(trace->spool),
                           .first_ns = INT64_MAX,
                           .last_ns = INT64_MIN,
                           .first_data_ns = INT64_MAX,
                           .last_data_ns = INT64_MIN,
                           .kernel_version = TC_DEFAULT_KERNEL_VERSION,
                           .page_bytes = DEFAULT_PAGE_BYTES};
  for (int lane = 0; lane < TC_LANE_COUNT; lane++) state.lanes[lane] = tc_store_create(trace->spool);
  if (!tc_failed(trace->ctx)) restore(trace, &state);
}

void tc_trace_leave_origin(tc_trace *trace) {
  tc_origin_state *state = &trace->origin_states.items[trace->origin];
#define KEEP(member) state->member = trace->member;
  EACH_MEMBER(KEEP)
}

void tc_trace_resume_origin(tc_trace *trace, uint32_t origin) {
  tc_trace_leave_origin(trace);
  trace->origin = origin;
  restore(trace, &trace->origin_states.items[origin]);
}

bool tc_trace_add_origin(tc_trace *trace, uint32_t machine_id) {
  if (trace->origin_states.count) {
    tc_trace_leave_origin(trace);
    tc_trace_start_afresh(trace);
  }
  if (!tc_origins_add(&trace->origins, machine_id) ||
      !TC_VEC_PUSH(trace->ctx, &trace->origin_states, (tc_origin_state){0}))
    return false;
  trace->origin = trace->origin_states.count - 1;
  return !tc_failed(trace->ctx);
}

void tc_trace_enter_origin(tc_trace *trace, uint32_t origin) {
  // Odd, so that no two numbers get one salt.
  const uint64_t spread = 0x9e3779b97f4a7c15;
  const tc_origin *entered = &trace->origins.all.items[origin];
  const tc_origin_state *state = &trace->origin_states.items[origin];
  trace->origin = origin;
  trace->machine = entered->machine;
  trace->origin_salt = trace->is_joined ? origin * spread : 0;
  trace->source_salt = trace->is_joined ? entered->source * spread : 0;
  trace->ftrace_start_ns = state->ftrace_start_ns;
  trace->ftrace_settled_ns = state->ftrace_settled_ns;
  trace->page_bytes = state->page_bytes;
  if (trace->kernel_version != state->kernel_version) memset(trace->state_names, 0, sizeof trace->state_names);
  trace->kernel_version = state->kernel_version;
}

// `owners` gives the machine, plus 1, that has a pid under the subkey 0; and a machine's alias for it under that
// number.
static int32_t alias_of(tc_trace *trace, tc_map *owners, const tc_process *process, int32_t *next_alias) {
  uint32_t pid = (uint32_t)process->pid, machine = process->machine + 1;
  if (tc_map_get(owners, pid, 0) == machine) return 0;
  uint32_t alias = tc_map_get(owners, pid, machine);
  if (alias) return (int32_t)alias;
  while (tc_map_get(owners, (uint32_t)*next_alias, 0)) ++*next_alias;
  tc_map_set(trace->ctx, owners, pid, machine, (uint32_t)*next_alias);
  return (*next_alias)++;
}

static uint32_t labelled_name(tc_trace *trace, const tc_process *process, tc_buf *text) {
  const char *machine = trace->origins.machines.items[process->machine].name;
  if (!machine) return 0;
  text->size = 0;
  tc_buf_put(text, tc_trace_string(trace, process->name));
  if (process->name) TC_BUF_PUT(text, " [");
  tc_buf_put(text, tc_str_of(machine));
  if (process->name) tc_buf_put_byte(text, ']');
  return tc_trace_intern(trace, tc_buf_view(text));
}

void tc_trace_label_processes(tc_trace *trace) {
  if (trace->origins.machines.count < 2) return;
  tc_process *processes = trace->identities.processes.items;
  tc_map owners = {0};
  for (uint32_t index = 0; index < trace->identities.processes.count; index++) {
    const tc_process *process = &processes[index];
    uint32_t *owner = tc_map_entry(trace->ctx, &owners, (uint32_t)process->pid, 0);
    // The lines of the main machine's kernel have its real pids, so it keeps those. Else the first machine does.
    bool has_claim = owner && (!*owner || process->machine + 1 < *owner);
    if (owner && *owner != tc_main_machine(trace) + 1 && (has_claim || process->machine == tc_main_machine(trace)))
      *owner = process->machine + 1;
  }
  int32_t next_alias = FIRST_ALIAS;
  tc_buf text = tc_buf_make(trace->ctx);
  for (uint32_t index = 0; index < trace->identities.processes.count; index++) {
    processes[index].alias_pid = alias_of(trace, &owners, &processes[index], &next_alias);
    // The first stands for the idle thread and for what has no process, unless the trace names it.
    if (index || processes[index].name) processes[index].label = labelled_name(trace, &processes[index], &text);
  }
  tc_buf_free(&text);
  tc_map_free(trace->ctx, &owners);
}
