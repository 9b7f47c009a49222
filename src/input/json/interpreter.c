#include "input/json/interpreter.h"

#include <math.h>

#include "base/json_value.h"
#include "input/json/event.h"
#include "input/json/ties.h"
#include "input/phases.h"
#include "timeline/args/args.h"

static const tc_anomaly UNPAIRED = {"json_slice_unpaired",
                                    "JSON slices past 512 deep, or past the limit of those open at once, taken as "
                                    "two lone events that SQL leaves out"};

// Async ids that are never ended can be without number, so they leave half of the room to threads.
enum { MAX_OPEN_WITH_ASYNC = TC_MAX_OPEN_SLICES / 2 };

struct tc_json_interpreter {
  tc_trace *trace;
  tc_slices *slices;
  tc_flows *flows;
  int64_t held_ns;
  tc_json_ties held;
  // The one that is being interpreted.
  tc_json_event event;
  tc_buf name, category, args, scratch;
  // If only the texts are wanted, each goes through this one event.
  bool copies_only;
  tc_json_only_event copy;
  bool wants_only_shapes;
};

tc_json_interpreter *tc_json_interpreter_create(tc_trackers *trackers) {
  tc_json_interpreter *self = TC_NEW(trackers->trace->ctx, tc_json_interpreter);
  if (!self) return NULL;
  *self = (tc_json_interpreter){trackers->trace, &trackers->slices, trackers->flows,
                                .copies_only = trackers->wants.only_verbatim,
                                .wants_only_shapes = trackers->wants.only_shapes && !trackers->sink.json_only};
  self->held.texts = self->name = self->category = self->args = self->scratch = tc_buf_make(trackers->trace->ctx);
  return self;
}

void tc_json_interpreter_destroy(tc_json_interpreter *self) {
  tc_ctx *ctx = self->trace->ctx;
  tc_buf *buffers[] = {&self->name, &self->category, &self->args, &self->scratch};
  for (size_t index = 0; index < TC_COUNT_OF(buffers); index++) tc_buf_free(buffers[index]);
  tc_json_ties_free(&self->held, ctx);
  tc_free(ctx, self);
}

static tc_cookie read_cookie(const tc_json_event *event) {
  tc_str local = tc_json_get(event->id2, "local"), global = tc_json_get(event->id2, "global");
  tc_str id = local.size ? local : global.size ? global : event->id;
  tc_cookie cookie = {local.size ? TC_COOKIE_OF_PROCESS : TC_COOKIE_OF_TRACE, tc_json_unquote(event->scope),
                      tc_json_read_id(id)};
  if (!id.size) cookie.reach = TC_NO_COOKIE;
  return cookie;
}

static void pass_through(tc_json_interpreter *self, const tc_slice *slice) {
  const tc_sink *sink = &self->slices->sink;
  if (!sink->json_only) return;
  tc_json_only_event only = {*slice, .end.is_missing = true, (char)self->event.phase};
  only.event.cookie = read_cookie(&self->event);
  if (only.event.cookie.reach == TC_COOKIE_OF_PROCESS) only.id_kind = TC_ID_LOCAL;
  if (only.event.cookie.reach == TC_COOKIE_OF_TRACE) only.id_kind = self->event.id2.size ? TC_ID_GLOBAL : TC_ID_PLAIN;
  sink->json_only(sink->self, &only);
}

static bool is_set(tc_str flag) {
  return flag.size && flag.data[0] != 'f' && flag.data[0] != 'n' && flag.data[0] != '0';
}

static void add_bound_flow(tc_json_interpreter *self, const tc_slice *resolved) {
  bool comes_in = is_set(self->event.flow_in), goes_out = is_set(self->event.flow_out);
  tc_flow_action action = !comes_in ? TC_FLOW_OUT : goes_out ? TC_FLOW_IN_OUT : TC_FLOW_IN;
  if (comes_in || goes_out)
    tc_flows_add(self->flows, &(tc_flow_point){action, tc_json_read_id(self->event.bind_id), .is_in_verbatim = true},
                 resolved);
}

static bool can_end(const tc_stack *stack, tc_str name) {
  for (uint32_t depth = stack->depth; depth--;) {
    const tc_open_slice *open = &stack->slots.items[depth];
    if (!open->is_complete && (!name.size || tc_str_equals(name, open->slice.name.str))) return true;
  }
  return false;
}

// `stack` is NULL if there was no room for it. Returns NULL if the begin only passes through.
static const tc_slice *begin_slice(tc_json_interpreter *self, tc_stack *stack, const tc_slice *slice,
                                   uint32_t max_open) {
  bool is_too_deep = stack && stack->depth == TC_MAX_SLICE_DEPTH && !stack->slots.items[stack->depth - 1].is_complete;
  if (stack && !stack->excess && !is_too_deep && self->slices->open_count < max_open)
    return tc_slices_begin(self->slices, stack, slice);
  if (stack) stack->excess++;
  tc_count(self->trace->ctx, &UNPAIRED);
  pass_through(self, slice);
  return NULL;
}

static void end_slice(tc_json_interpreter *self, tc_stack *stack, const tc_slice *event, tc_str name) {
  if (stack && !stack->excess && can_end(stack, name)) {
    tc_slices_end(self->slices, stack, name, TC_STR(""), &(tc_slice_end){event->start, event->args, event->verbatim});
    return;
  }
  if (stack && stack->excess) stack->excess--;
  pass_through(self, event);
}

static void resolve_on_thread(tc_json_interpreter *self, const tc_json_record *record, tc_slice *slice) {
  tc_stack *stack = tc_slices_stack(self->slices, TC_STACK_THREAD, slice->place.thread);
  if (!stack) return;
  const tc_slice *resolved = NULL;
  if (record->phase == 'X' && record->has_duration) {
    const tc_moment *start = &slice->start;
    tc_slice_end end = {.at.ts_ns = TC_MAX(start->ts_ns, tc_wrapping_add(start->ts_ns, record->duration_ns))};
    end.at.has_thread_ns = start->has_thread_ns && tc_json_time_ns(self->event.tdur, &end.at.thread_ns);
    end.at.thread_ns = tc_wrapping_add(start->thread_ns, end.at.thread_ns);
    resolved = tc_slices_complete(self->slices, stack, slice, &end);
  } else if (record->phase == 'X') {
    // It never ends, and no E is meant for it.
    slice->is_complete = true;
    const tc_sink *sink = &self->slices->sink;
    if (sink->begin) sink->begin(sink->self, slice);
    if (sink->end) sink->end(sink->self, slice, &(tc_slice_end){.is_missing = true});
    resolved = slice;
  } else if (record->phase == 'B') {
    resolved = begin_slice(self, stack, slice, TC_MAX_OPEN_SLICES);
  } else if (record->phase == 'E') {
    end_slice(self, stack, slice, TC_STR(""));
  } else {
    resolved = tc_slices_instant(self->slices, stack, slice);
  }
  if (!resolved || !self->slices->sink.arrow) return;
  tc_flows_meet(self->flows, TC_STACK_THREAD, slice->place.thread, resolved);
  if (record->has_flow) add_bound_flow(self, resolved);
}

static void resolve_async(tc_json_interpreter *self, char phase, tc_slice *slice) {
  slice->row = TC_ON_COOKIE;
  slice->cookie = read_cookie(&self->event);
  bool is_nestable = phase == 'b' || phase == 'e' || phase == 'n';
  bool begins = tc_json_phase_begins((uint8_t)phase) && slice->cookie.reach != TC_NO_COOKIE;
  uint64_t seed = tc_str_hash(slice->cookie.scope,
                              slice->cookie.reach == TC_COOKIE_OF_PROCESS ? slice->place.process + 2ULL : is_nestable);
  uint64_t key = tc_stack_hash(is_nestable ? slice->category.str : slice->name.str, seed);
  // Looking a stack up makes it, and only a slice that uses it frees it again.
  bool is_known = tc_slices_has_stack(self->slices, key, slice->cookie.value);
  bool may_open = begins && self->slices->open_count < MAX_OPEN_WITH_ASYNC;
  tc_stack *stack = is_known || may_open ? tc_slices_stack(self->slices, key, slice->cookie.value) : NULL;
  if (begins) {
    begin_slice(self, stack, slice, MAX_OPEN_WITH_ASYNC);
  } else if (tc_json_phase_ends((uint8_t)phase)) {
    end_slice(self, stack, slice, slice->name.str);
  } else if (phase == 'n' || phase == 'T' || phase == 'p') {
    tc_slices_instant(self->slices, stack, slice);
  } else {
    pass_through(self, slice);
  }
}

// Whether one of the next few held events starts a slice on the thread of this one.
static bool precedes_slice(const tc_json_interpreter *self, uint32_t position) {
  const uint32_t lookahead = 16;
  for (uint32_t next = position + 1; next < TC_MIN(self->held.events.count, position + lookahead); next++) {
    const tc_json_record *record = &self->held.events.items[next].record;
    if (record->owner == self->held.events.items[position].record.owner &&
        (record->phase == 'X' || record->phase == 'B'))
      return true;
  }
  return false;
}

static void resolve_flow(tc_json_interpreter *self, const tc_slice *slice, uint32_t position) {
  pass_through(self, slice);
  tc_stack *stack =
      self->slices->sink.arrow ? tc_slices_stack(self->slices, TC_STACK_THREAD, slice->place.thread) : NULL;
  if (!stack) return;
  uint8_t phase = self->held.events.items[position].record.phase;
  tc_flow_action action = phase == 's' ? TC_FLOW_OUT : phase == 't' ? TC_FLOW_IN_OUT : TC_FLOW_TERMINATE;
  tc_flow_point point = {action, tc_json_read_id(self->event.id), true, slice->name, slice->category, true};
  if (!self->event.id.size) return;
  if ((phase == 'f' && !self->event.bp.size) || precedes_slice(self, position)) {
    tc_flows_defer(self->flows, &point, stack);
  } else {
    tc_flows_add(self->flows, &point, tc_slices_innermost(self->slices, stack, slice->start.ts_ns));
  }
}

static uint32_t series_track(tc_json_interpreter *self, const tc_slice *slice, tc_str id, tc_str key) {
  tc_buf *name = &self->scratch;
  name->size = 0;
  tc_buf_put(name, slice->name.str);
  if (id.size) {
    tc_buf_put_byte(name, '[');
    tc_json_unescape(name, tc_json_unquote(id));
    tc_buf_put_byte(name, ']');
  }
  if (!tc_str_equals(key, TC_STR("value"))) {
    tc_buf_put_byte(name, ' ');
    tc_json_unescape(name, key);
  }
  uint32_t track =
      tc_trace_named_track(self->trace, TC_GROUP_JSON, TC_TRACK_COUNTER, slice->place.process, tc_buf_view(name));
  if (track != TC_NONE) self->trace->tracks.items[track].categories = tc_trace_intern(self->trace, slice->category.str);
  return track;
}

static void resolve_counter(tc_json_interpreter *self, const tc_slice *slice) {
  const tc_sink *sink = &self->slices->sink;
  tc_sample sample = {.ts_ns = slice->start.ts_ns, .place = slice->place, .verbatim = slice->verbatim};
  for (tc_json_children each = tc_json_children_of(self->event.args); sink->sample && tc_json_next(&each);) {
    if (!tc_json_double(each.value, &sample.value) || !isfinite(sample.value)) continue;
    sample.is_integer = tc_str_to_int(tc_json_unquote(each.value), &sample.integer);
    sample.place.track = series_track(self, slice, self->event.id, each.key);
    if (sample.place.track == TC_NONE) return;
    sink->sample(sink->self, &sample);
    sample.verbatim.size = 0;
    sample.shares_verbatim = true;
  }
  if (sample.verbatim.size) pass_through(self, slice);
}

// Metadata of pid 0, other than its names, describes the whole trace, as num_cpus does.
static bool belongs_to_no_process(const tc_json_record *record, const tc_track *owner, tc_str name) {
  bool names_owner = tc_str_starts_with(name, TC_STR("process_")) || tc_str_starts_with(name, TC_STR("thread_"));
  return record->phase == 'c' || record->scope == 'g' || (record->phase == 'M' && !owner->pid && !names_owner);
}

// The record has the whole shape of a thread's slice, so its text need not be read. False for any other event.
static bool resolve_shape(tc_json_interpreter *self, const tc_json_record *record) {
  bool is_slice = record->phase == 'X' || record->phase == 'B' || record->phase == 'E';
  if (!is_slice || record->has_flow || self->held_ns == TC_NO_TIME) return false;
  const tc_track *owner = &self->trace->tracks.items[record->owner];
  tc_slice slice;
  tc_zero(&slice, sizeof slice);
  slice.start.ts_ns = self->held_ns;
  slice.place = tc_place_of(self->trace, TC_NONE, owner->thread, owner->process);
  resolve_on_thread(self, record, &slice);
  return true;
}

TC_INLINE void copy_text(tc_json_interpreter *self, tc_str text) {
  self->copy.event.verbatim = text;
  self->slices->sink.json_only(self->slices->sink.self, &self->copy);
}

static void resolve_held(tc_json_interpreter *self, uint32_t position) {
  const tc_tied_event *held = &self->held.events.items[position];
  tc_str rest = tc_str_skip(tc_buf_view(&self->held.texts), held->text_start),
         text = tc_str_first(rest, held->text_size);
  if (self->copies_only) {
    copy_text(self, text);
    return;
  }
  if (self->wants_only_shapes && resolve_shape(self, &held->record)) return;
  if (!tc_json_event_in_place(&self->event, rest)) tc_json_event_parse(&self->event, text);
  const tc_json_record *record = &held->record;
  const tc_track *owner = &self->trace->tracks.items[record->owner];
  tc_slice slice;
  tc_zero(&slice, sizeof slice);
  slice.start.ts_ns = self->held_ns;
  slice.variety = tc_variety_of_phase((char)record->phase);
  slice.place = tc_place_of(self->trace, TC_NONE, owner->thread, owner->process);
  slice.verbatim = text;
  slice.name.str = tc_json_text(self->event.name, &self->name);
  slice.category.str = tc_json_text(self->event.cat, &self->category);
  slice.start.has_thread_ns = tc_json_time_ns(self->event.tts, &slice.start.thread_ns);
  tc_str args = self->event.args;
  self->args.size = 0;
  if (args.size > 2 && tc_json_is_object(args)) tc_args_from_json(&self->args, args);
  slice.args = tc_buf_view(&self->args);
  // Cuts by process keep what is outside time and belongs to no process.
  bool is_timeless = self->held_ns == TC_NO_TIME;
  if (is_timeless && belongs_to_no_process(record, owner, slice.name.str)) slice.place.process = TC_NONE;
  switch (is_timeless ? 0 : record->phase) {
    case 'i':
    case 'I':
    case 'R':
    case 'B':
    case 'E':
    case 'X':
      if (record->scope == 't') {
        resolve_on_thread(self, record, &slice);
      } else {
        slice.row = record->scope == 'g' ? TC_ON_TRACE : TC_ON_PROCESS;
        tc_slices_instant(self->slices, NULL, &slice);
      }
      break;
    case 'b':
    case 'e':
    case 'n':
    case 'S':
    case 'T':
    case 'p':
    case 'F': resolve_async(self, (char)record->phase, &slice); break;
    case 's':
    case 't':
    case 'f': resolve_flow(self, &slice, position); break;
    case 'C': resolve_counter(self, &slice); break;
    default: pass_through(self, &slice);
  }
}

void tc_json_interpreter_flush(tc_json_interpreter *self) {
  tc_ctx *ctx = self->trace->ctx;
  tc_json_ties_order(&self->held, ctx);
  // So that the last event can be parsed in place too.
  static const uint8_t SLACK[TC_JSON_EVENT_SLACK_BYTES];
  if (!self->copies_only) tc_buf_put_fixed(&self->held.texts, SLACK, sizeof SLACK);
  for (uint32_t position = 0; position < self->held.events.count && !tc_failed(ctx); position++)
    resolve_held(self, position);
  tc_json_ties_clear(&self->held);
}

void tc_interpret_json_event(tc_json_interpreter *self, const tc_record *record) {
  tc_str text = tc_str_skip(record->bytes, sizeof(tc_json_record));
  bool is_full = text.size && tc_json_ties_are_full(&self->held);
  if (self->held.events.count && (record->ts_ns != self->held_ns || is_full)) tc_json_interpreter_flush(self);
  self->held_ns = record->ts_ns;
  // Most events are alone at their time, and then their copy need not wait.
  if (self->copies_only && !self->held.events.count && !tc_store_may_tie(self->trace->lanes[TC_LANE_EVENTS])) {
    if (text.size) copy_text(self, text);
  } else {
    tc_json_ties_add(&self->held, self->trace->ctx, record->bytes);
  }
}
