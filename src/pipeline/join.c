// Compiled for size.
#include "pipeline/join.h"

#include <stdio.h>

#include "base/json_text.h"
#include "input/text/relocate.h"
#include "timeline/origins/switching.h"

enum { RECORDS_PER_STEP = 1 << 14 };

tc_join tc_join_make(tc_trace *trace, tc_options *options) {
  return (tc_join){trace, tc_option_list(options, "source", TC_STRINGS),
                   tc_option_list(options, "machine", TC_STRINGS | TC_NUMBERS), .scratch = tc_buf_make(trace->ctx)};
}

static bool is_named(const tc_origins *origins, const tc_origin *origin, const cJSON *name, bool is_machine) {
  char number[TC_MAX_MESSAGE_BYTES];
  snprintf(number, sizeof number, "%.0f", name->valuedouble);
  tc_str wanted = tc_str_of(cJSON_IsString(name) ? name->valuestring : number);
  if (!origin->has_events) return false;
  return is_machine ? tc_machine_is_called(origins, origin->machine, wanted)
                    : tc_source_is_called(tc_source_of(origins, origin), wanted);
}

// Takes the events from the origins that are not in the list. Each of its names must be of some origin.
static void keep_only(tc_origins *origins, const cJSON *list, bool is_machine) {
  bool *is_kept = list ? tc_alloc(origins->ctx, origins->all.count, sizeof *is_kept) : NULL;
  if (!is_kept) return;
  for (const cJSON *name = tc_list_first(list); name; name = tc_list_next(list, name)) {
    bool is_found = false;
    for (uint32_t index = 0; index < origins->all.count; index++) {
      if (is_named(origins, &origins->all.items[index], name, is_machine)) is_found = is_kept[index] = true;
    }
    if (!is_found) {
      tc_fail(origins->ctx, TC_NOTHING_SELECTED, "the cut selects nothing: no %s is called \"%s\"; info lists them",
              is_machine ? "machine" : "source", cJSON_IsString(name) ? name->valuestring : "so");
    }
  }
  for (uint32_t index = 0; index < origins->all.count; index++) origins->all.items[index].has_events = is_kept[index];
  tc_free(origins->ctx, is_kept);
}

static void note_time(tc_origin *origin, int64_t ts_ns) {
  origin->first_ns = TC_MIN(origin->first_ns, ts_ns);
  origin->last_ns = TC_MAX(origin->last_ns, ts_ns);
}

static void start(tc_join *self) {
  tc_trace *trace = self->trace;
  tc_origins *origins = &trace->origins;
  tc_trace_leave_origin(trace);
  uint32_t with_events = 0;
  for (uint32_t index = 0; index < origins->all.count; index++) {
    const tc_origin_state *state = &trace->origin_states.items[index];
    tc_origin *origin = &origins->all.items[index];
    for (int lane = 0; lane < TC_LANE_COUNT; lane++) origin->has_events |= state->lanes[lane]->count > 0;
    origin->first_ns = state->first_ns;
    origin->last_ns = state->last_ns;
    with_events += origin->has_events;
  }
  // Nothing needs the span of a lone origin that stays where it is.
  bool may_move = origins->offsets || origins->manifest.clock || origins->manifest.files.count;
  self->origin = with_events > 1 || may_move ? 0 : origins->all.count;
  self->stage = TC_JOIN_MEASURING;
}

// Gives the next record of the current lane, or else moves on to the next origin's.
static bool read_record(tc_join *self, tc_record *record) {
  tc_store *store = self->trace->origin_states.items[self->origin].lanes[self->lane];
  if (!self->is_in_lane) tc_store_rewind(store);
  self->is_in_lane = tc_store_next(store, record);
  if (!self->is_in_lane) tc_store_end_replay(store);
  return self->is_in_lane;
}

// The span of the kernel's events is otherwise known only after a replay.
static void measure_some(tc_join *self) {
  tc_origin *origin = &self->trace->origins.all.items[self->origin];
  const tc_origin_state *state = &self->trace->origin_states.items[self->origin];
  tc_record record;
  for (int count = 0; count < RECORDS_PER_STEP && read_record(self, &record); count++) {
    if (!tc_is_kernel_record(&record) || record.ts_ns < state->ftrace_start_ns) continue;
    origin->has_kernel_events = true;
    note_time(origin, record.ts_ns);
  }
  if (self->is_in_lane) return;
  if (origin->first_ns > origin->last_ns) {
    origin->first_ns = state->first_data_ns;
    origin->last_ns = state->last_data_ns;
  }
  self->origin++;
}

// The first that has kernel events, or else the first that has any.
static uint32_t choose_main_origin(const tc_origins *origins) {
  uint32_t first = TC_NONE;
  for (uint32_t index = 0; index < origins->all.count; index++) {
    const tc_origin *origin = &origins->all.items[index];
    if (origin->has_events && origin->has_kernel_events) return index;
    if (origin->has_events && first == TC_NONE) first = index;
  }
  return first == TC_NONE ? 0 : first;
}

static void widen(int64_t *first_ns, int64_t *last_ns, int64_t own_first_ns, int64_t own_last_ns, int64_t shift_ns) {
  if (own_first_ns > own_last_ns) return;
  *first_ns = TC_MIN(*first_ns, tc_wrapping_add(own_first_ns, shift_ns));
  *last_ns = TC_MAX(*last_ns, tc_wrapping_add(own_last_ns, shift_ns));
}

// The trace gets the sum of what its origins have. Of their texts it keeps only the main one's header, since clock
// syncs and lists of processes are about one source.
static void start_joined_trace(tc_trace *trace) {
  tc_trace_start_afresh(trace);
  trace->kept_text.header = trace->origin_states.items[trace->main_origin].kept_text.header;
  for (uint32_t index = 0; index < trace->origins.all.count; index++) {
    const tc_origin *origin = &trace->origins.all.items[index];
    tc_origin_state *state = &trace->origin_states.items[index];
    if (!origin->has_events) continue;
    widen(&trace->first_ns, &trace->last_ns, state->first_ns, state->last_ns, origin->shift_ns);
    widen(&trace->first_data_ns, &trace->last_data_ns, state->first_data_ns, state->last_data_ns, origin->shift_ns);
    trace->kept_text.styled_events += state->kept_text.styled_events;
    state->ftrace_start_ns = tc_wrapping_add(state->ftrace_start_ns, origin->shift_ns);
    state->ftrace_settled_ns = tc_wrapping_add(state->ftrace_settled_ns, origin->shift_ns);
  }
  trace->is_joined = true;
}

static void place(tc_join *self) {
  tc_trace *trace = self->trace;
  tc_origins *origins = &trace->origins;
  tc_origins_place(origins);
  if (tc_failed(trace->ctx)) return;
  bool must_join = origins->machines.count > 1;
  keep_only(origins, self->sources, false);
  keep_only(origins, self->machines, true);
  trace->main_origin = choose_main_origin(origins);
  for (uint32_t index = 0; index < origins->all.count; index++) {
    const tc_origin *origin = &origins->all.items[index];
    must_join |= origin->has_events && (index != trace->main_origin || origin->shift_ns);
  }
  if (must_join) {
    start_joined_trace(trace);
  } else {
    tc_trace_resume_origin(trace, trace->main_origin);
  }
  tc_trace_enter_origin(trace, trace->main_origin);
  self->origin = 0;
  self->stage = must_join ? TC_JOIN_MOVING : TC_JOIN_FINISHED;
}

static void add_to_document(const tc_join *self, tc_str text) {
  tc_store_add(self->trace->lanes[TC_LANE_DOCUMENT], 0, TC_RECORD_DOCUMENT_TEXT, text);
}

// The top-level members of JSON sources have the same keys, so each source's go into an object of their own.
static void move_member_text(tc_join *self, const tc_origin *origin, tc_str text, bool is_first) {
  if (is_first) {
    self->scratch.size = 0;
    tc_buf_put(&self->scratch, self->has_members ? TC_STR("}},\n{\"name\":") : TC_STR(",\n\"sources\":[{\"name\":"));
    tc_json_put_string(&self->scratch, tc_str_of(tc_source_of(&self->trace->origins, origin)->name));
    TC_BUF_PUT(&self->scratch, ",\"members\":{");
    add_to_document(self, tc_buf_view(&self->scratch));
    self->has_members = true;
  }
  // Each member starts with a comma.
  add_to_document(self, tc_str_skip(text, is_first));
}

static void move_record(tc_join *self, const tc_origin *origin, tc_record record) {
  if (record.ts_ns != TC_NO_TIME) record.ts_ns = tc_wrapping_add(record.ts_ns, origin->shift_ns);
  if (record.kind == TC_RECORD_TEXT_LINE && origin->shift_ns) tc_relocate_line(&record, &self->scratch);
  tc_origin_record head = {(uint16_t)self->origin, (uint16_t)record.kind};
  tc_store *store = self->trace->lanes[self->lane];
  uint8_t *at = tc_store_reserve(store, sizeof head + record.bytes.size);
  if (!at) return;
  memcpy(at, &head, sizeof head);
  tc_store_commit(store, record.ts_ns, TC_RECORD_OF_ORIGIN,
                  tc_copy(at + sizeof head, record.bytes.data, record.bytes.size));
}

static void move_some(tc_join *self) {
  const tc_origin *origin = &self->trace->origins.all.items[self->origin];
  for (int count = 0; count < RECORDS_PER_STEP && !tc_spool_is_full(self->trace->spool); count++) {
    tc_record record;
    bool is_first = !self->is_in_lane;
    if (!origin->has_events || !read_record(self, &record)) {
      tc_store_clear(self->trace->origin_states.items[self->origin].lanes[self->lane]);
      self->lane = (self->lane + 1) % TC_LANE_COUNT;
      self->origin += !self->lane;
      return;
    }
    if (self->lane == TC_LANE_DOCUMENT) {
      move_member_text(self, origin, record.bytes, is_first);
    } else {
      move_record(self, origin, record);
    }
  }
}

tc_step tc_join_step(tc_join *self) {
  bool is_past_last = self->origin == self->trace->origins.all.count;
  switch (self->stage) {
    case TC_JOIN_STARTING: start(self); break;
    case TC_JOIN_MEASURING: (is_past_last ? place : measure_some)(self); break;
    case TC_JOIN_MOVING:
      if (is_past_last && self->has_members) add_to_document(self, TC_STR("}}]"));
      if (is_past_last) self->stage = TC_JOIN_FINISHED;
      if (!is_past_last) move_some(self);
      break;
    case TC_JOIN_FINISHED: return TC_STEP_DONE;
  }
  return TC_STEP_BUSY;
}
