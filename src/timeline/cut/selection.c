// Compiled for size.
#include "timeline/cut/selection.h"

#include <inttypes.h>
#include <stdio.h>

static const tc_anomaly NOTHING_TO_EXCLUDE = {"nothing_to_exclude", "exclusions that match nothing", TC_CAVEAT};

// What the items of a list may be. A number may be spelt as a string.
static tc_bound take_bound(tc_options *options, const char *name) {
  const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(options->left, name));
  if (!text || text[0] != '@') {
    int64_t offset_ns = tc_option_duration(options, name, -1);
    return (tc_bound){offset_ns < 0 ? TC_UNBOUNDED : TC_AFTER_FIRST_EVENT, offset_ns};
  }
  tc_option_take(options, name);
  tc_bound bound = {TC_AT_TIMESTAMP};
  if (!tc_str_to_int(tc_str_of(text + 1), &bound.ns))
    tc_option_refuse(options, name, "a timestamp in whole nanoseconds after its @, such as @1234567890123");
  return bound;
}

static void refuse_reversed_span(tc_ctx *ctx) {
  tc_option_refuse(&(tc_options){ctx}, "to", "no earlier than the start of the cut");
}

static void take_span(tc_selection *selection, tc_options *options) {
  tc_bound from = selection->from = take_bound(options, "from");
  tc_bound to = selection->to = take_bound(options, "to");
  if (to.kind == from.kind && to.ns < from.ns) refuse_reversed_span(options->ctx);
  selection->around = tc_option_text(options, "around");
  if (selection->around && (from.kind || to.kind)) tc_option_refuse(options, "around", "used without from and to");
  int64_t margin_ns = tc_option_duration(options, "margin", -1);
  if (margin_ns >= 0 && !selection->around) tc_option_refuse(options, "margin", "used with around");
  selection->margin_ns = TC_MAX(margin_ns, 0);
}

void tc_selection_parse(tc_selection *selection, tc_options *options) {
  *selection = (tc_selection){.from_ns = INT64_MIN, .to_ns = INT64_MAX};
  take_span(selection, options);
  selection->pids = tc_option_list(options, "pid", TC_NUMBERS);
  selection->names = tc_option_list(options, "process", TC_STRINGS);
  selection->categories = tc_option_list(options, "category", TC_STRINGS);
  selection->excluded_processes = tc_option_list(options, "excludeProcess", TC_NUMBERS | TC_STRINGS);
  selection->excluded_categories = tc_option_list(options, "excludeCategory", TC_STRINGS);
  selection->min_duration_ns = tc_option_duration(options, "minDuration", 0);
  selection->clips = tc_option_flag(options, "clip", false);
}

bool tc_selection_is_given(const tc_selection *selection) {
  return tc_selection_has_span(selection) || selection->pids || selection->names || selection->categories ||
         selection->excluded_processes || selection->excluded_categories || selection->min_duration_ns;
}

// A daemon's name is a path, and its last part will do.
static bool has_name(const tc_trace *trace, const tc_process *process, tc_str wanted) {
  tc_str name = tc_trace_string(trace, process->name);
  return name.size && tc_str_ends_with(name, wanted) &&
         (name.size == wanted.size || name.data[name.size - wanted.size - 1] == '/');
}

// Sets the processes that an item of a list stands for. Returns whether there are any.
static bool set_processes(tc_selection *selection, const tc_trace *trace, const cJSON *item, unsigned types,
                          bool is_selected) {
  int64_t pid = 0;
  bool is_pid = types & TC_NUMBERS && tc_option_item_int(item, &pid),
       is_name = types & TC_STRINGS && cJSON_IsString(item);
  bool is_found = false;
  for (uint32_t index = 0; index < trace->identities.processes.count; index++) {
    const tc_process *process = &trace->identities.processes.items[index];
    if ((is_pid && process->pid == pid) || (is_name && has_name(trace, process, tc_str_of(item->valuestring)))) {
      selection->processes[index] = is_selected;
      is_found = true;
    }
  }
  return is_found;
}

// Says that no process fits the item, in `words`, which has TC_MAX_MESSAGE_BYTES.
static const char *say_absent(char *words, const cJSON *item, unsigned types) {
  int64_t pid;
  if (types & TC_NUMBERS && tc_option_item_int(item, &pid)) {
    snprintf(words, TC_MAX_MESSAGE_BYTES, "no process has the pid %" PRId64, pid);
  } else {
    snprintf(words, TC_MAX_MESSAGE_BYTES, "no process is called \"%s\"", item->valuestring);
  }
  return words;
}

static void apply_list(tc_selection *selection, const tc_trace *trace, const cJSON *list, unsigned types) {
  bool selects = list != selection->excluded_processes;
  char words[TC_MAX_MESSAGE_BYTES];
  for (const cJSON *item = tc_list_first(list); item; item = tc_list_next(list, item)) {
    if (set_processes(selection, trace, item, types, selects)) continue;
    if (selects) {
      tc_fail(trace->ctx, TC_NOTHING_SELECTED, "the cut selects nothing: %s", say_absent(words, item, types));
    } else {
      tc_tell(trace->ctx, &NOTHING_TO_EXCLUDE, "there is nothing to exclude: %s", say_absent(words, item, types));
    }
  }
}

void tc_selection_settle_processes(tc_selection *selection, const tc_trace *trace) {
  selection->identities = &trace->identities;
  bool names_some = selection->pids || selection->names;
  if (selection->processes || (!names_some && !selection->excluded_processes)) return;
  selection->processes = tc_alloc(trace->ctx, trace->identities.processes.count, sizeof(bool));
  if (!selection->processes) return;
  memset(selection->processes, !names_some, trace->identities.processes.count);
  apply_list(selection, trace, selection->pids, TC_NUMBERS);
  apply_list(selection, trace, selection->names, TC_STRINGS);
  apply_list(selection, trace, selection->excluded_processes, TC_NUMBERS | TC_STRINGS);
}

int64_t tc_bound_ns(tc_bound bound, const tc_trace *trace, int64_t unbounded_ns) {
  if (bound.kind == TC_UNBOUNDED) return unbounded_ns;
  if (bound.kind == TC_AT_TIMESTAMP) return bound.ns;
  return trace->first_ns > INT64_MAX - bound.ns ? INT64_MAX : trace->first_ns + bound.ns;
}

void tc_selection_settle(tc_selection *selection, const tc_trace *trace) {
  selection->from_ns = tc_bound_ns(selection->from, trace, INT64_MIN);
  selection->to_ns = tc_bound_ns(selection->to, trace, INT64_MAX);
  if (selection->to_ns < selection->from_ns) refuse_reversed_span(trace->ctx);
  tc_selection_settle_processes(selection, trace);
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

static bool lists_any(const cJSON *list, tc_str categories) {
  while (list && categories.size) {
    tc_str category = tc_str_split(&categories, ',');
    for (const cJSON *item = tc_list_first(list); item; item = tc_list_next(list, item)) {
      for (tc_str wanted = tc_str_of(item->valuestring); wanted.size;) {
        if (tc_str_equals(category, tc_str_split(&wanted, ','))) return true;
      }
    }
  }
  return false;
}

bool tc_excludes_category(const tc_selection *selection, tc_str categories) {
  return lists_any(selection->excluded_categories, categories);
}

bool tc_selects_category(const tc_selection *selection, tc_str categories) {
  return (!selection->categories || lists_any(selection->categories, categories)) &&
         !tc_excludes_category(selection, categories);
}

static bool lists_kernel_name(const cJSON *list, tc_str name, bool is_marker) {
  return list && (lists_any(list, name) || lists_any(list, tc_str_first(name, tc_str_find(name, '_'))) ||
                  (is_marker && lists_any(list, TC_STR("atrace"))));
}

bool tc_selects_kernel_name(const tc_selection *selection, tc_str name, bool is_marker) {
  // Users know it by the name that the kernel prints.
  if (tc_str_equals(name, TC_STR("print"))) name = TC_STR("tracing_mark_write");
  return (!selection->categories || lists_kernel_name(selection->categories, name, is_marker)) &&
         !lists_kernel_name(selection->excluded_categories, name, is_marker);
}
