#include "timeline/cut/selection.h"

#include <inttypes.h>

static const cJSON *first_of(const cJSON *list) { return list && cJSON_IsArray(list) ? list->child : list; }
static const cJSON *next_of(const cJSON *list, const cJSON *item) { return item == list ? NULL : item->next; }

static const cJSON *take_list(tc_options *options, const char *name, bool has_numbers) {
  const cJSON *list = tc_option_take(options, name);
  int64_t number;
  for (const cJSON *item = first_of(list); item; item = next_of(list, item)) {
    if (has_numbers ? tc_option_item_int(item, &number) : cJSON_IsString(item)) continue;
    tc_option_refuse(options, name, has_numbers ? "a whole number" : "a string");
  }
  return first_of(list) ? list : NULL;
}

void tc_selection_parse(tc_selection *selection, tc_options *options) {
  *selection = (tc_selection){.from_ns = INT64_MIN, .to_ns = INT64_MAX};
  selection->from_offset_ns = tc_option_duration(options, "from", -1);
  selection->to_offset_ns = tc_option_duration(options, "to", -1);
  selection->pids = take_list(options, "pid", true);
  selection->names = take_list(options, "process", false);
  selection->categories = take_list(options, "category", false);
  if (selection->to_offset_ns >= 0 && selection->to_offset_ns < selection->from_offset_ns) {
    tc_option_refuse(options, "to", "no earlier than the start of the cut");
  }
}

bool tc_selection_is_given(const tc_selection *selection) {
  return selection->from_offset_ns >= 0 || selection->to_offset_ns >= 0 || selection->pids || selection->names ||
         selection->categories;
}

// A daemon's name is a path, and its last part will do.
static bool has_name(const tc_trace *trace, const tc_process *process, tc_str wanted) {
  tc_str name = tc_trace_string(trace, process->name);
  return name.size && tc_str_ends_with(name, wanted) &&
         (name.size == wanted.size || name.data[name.size - wanted.size - 1] == '/');
}

static void select_processes(tc_selection *selection, const tc_trace *trace, const cJSON *list, bool is_by_pid) {
  for (const cJSON *item = first_of(list); item; item = next_of(list, item)) {
    int64_t pid = 0;
    bool has_pid = is_by_pid && tc_option_item_int(item, &pid), is_found = false;
    for (uint32_t index = 0; index < trace->identities.processes.count; index++) {
      const tc_process *process = &trace->identities.processes.items[index];
      if (has_pid ? process->pid != pid : !has_name(trace, process, tc_str_of(item->valuestring))) continue;
      is_found = selection->processes[index] = true;
    }
    if (is_found) continue;
    if (has_pid) {
      tc_fail(trace->ctx, TC_NOTHING_SELECTED, "the cut selects nothing: no process has the pid %" PRId64, pid);
    } else {
      tc_fail(trace->ctx, TC_NOTHING_SELECTED, "the cut selects nothing: no process is called \"%s\"",
              item->valuestring);
    }
  }
}

static int64_t time_at(const tc_trace *trace, int64_t offset_ns) {
  return trace->first_ns > INT64_MAX - offset_ns ? INT64_MAX : trace->first_ns + offset_ns;
}

void tc_selection_settle(tc_selection *selection, const tc_trace *trace) {
  selection->identities = &trace->identities;
  if (selection->from_offset_ns >= 0) selection->from_ns = time_at(trace, selection->from_offset_ns);
  if (selection->to_offset_ns >= 0) selection->to_ns = time_at(trace, selection->to_offset_ns);
  if (!selection->pids && !selection->names) return;
  selection->processes = tc_alloc(trace->ctx, trace->identities.processes.count, sizeof(bool));
  if (!selection->processes) return;
  select_processes(selection, trace, selection->pids, true);
  select_processes(selection, trace, selection->names, false);
}

bool tc_selects_thread(const tc_selection *selection, uint32_t thread) {
  return thread != TC_NONE && tc_selects_process(selection, selection->identities->threads.items[thread].process);
}

bool tc_selects_place(const tc_selection *selection, const tc_place *place) {
  if (place->process != TC_NONE || place->cpu != TC_NONE) return tc_selects_process(selection, place->process);
  if (place->author != TC_NONE) return tc_selects_thread(selection, place->author);
  // What belongs to no process goes with the idle one, whose pid is 0.
  return tc_selects_process(selection, 0);
}

bool tc_selects_category(const tc_selection *selection, tc_str categories) {
  const cJSON *list = selection->categories;
  while (list && categories.size) {
    tc_str category = tc_str_split(&categories, ',');
    for (const cJSON *item = first_of(list); item; item = next_of(list, item)) {
      for (tc_str wanted = tc_str_of(item->valuestring); wanted.size;) {
        if (tc_str_equals(category, tc_str_split(&wanted, ','))) return true;
      }
    }
  }
  return !list;
}
