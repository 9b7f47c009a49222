#include "input/json/interpreter.h"

#include <math.h>
#include <stdlib.h>

#include "base/json_value.h"
#include "input/json/event.h"
#include "input/phases.h"
#include "input/text/records.h"
#include "timeline/args/args.h"

// Events of one time are held back, up to these limits, since many writers put a slice after those inside it.
enum { MAX_HELD_EVENTS = 4096, MAX_HELD_BYTES = 1 << 20 };
// Past this, begins that are never ended would fill the memory. Further ones only pass through.
enum { MAX_OPEN_SLICES = 1 << 17 };

typedef struct {
  tc_json_record record;
  size_t text_start, text_size;
} held_event;

// A complete slice among the held events.
typedef struct {
  uint32_t owner, position;
  held_event event;
} held_slice;

struct tc_json_interpreter {
  tc_trace *trace;
  tc_slices *slices;
  tc_flows *flows;
  int64_t held_ns;
  TC_VEC(held_event) held;
  TC_VEC(held_slice) sorted;
  TC_VEC(uint32_t) positions;
  tc_buf texts, name, category, args, scratch;
  // If only the texts are wanted, each goes through this one event.
  bool copies_only;
  tc_json_only_event copy;
};

tc_json_interpreter *tc_json_interpreter_create(tc_trackers *trackers) {
  tc_json_interpreter *self = TC_NEW(trackers->trace->ctx, tc_json_interpreter);
  if (!self) return NULL;
  *self = (tc_json_interpreter){trackers->trace, &trackers->slices, trackers->flows,
                                .copies_only = trackers->wants.only_verbatim};
  self->texts = self->name = self->category = self->args = self->scratch = tc_buf_make(trackers->trace->ctx);
  return self;
}

void tc_json_interpreter_destroy(tc_json_interpreter *self) {
  tc_ctx *ctx = self->trace->ctx;
  tc_buf *buffers[] = {&self->texts, &self->name, &self->category, &self->args, &self->scratch};
  for (size_t index = 0; index < TC_COUNT_OF(buffers); index++) tc_buf_free(buffers[index]);
  TC_VEC_FREE(ctx, &self->held);
  TC_VEC_FREE(ctx, &self->sorted);
  TC_VEC_FREE(ctx, &self->positions);
  tc_free(ctx, self);
}

TC_INLINE tc_str member(const tc_slice *slice, tc_span span) {
  return (tc_str){slice->verbatim.data + span.start, span.size};
}

// Numbers and strings that spell them, in hex too, give their value. Any other id gives a hash.
static uint64_t read_id(tc_str value) {
  tc_str text = tc_json_unquote(value);
  int64_t number;
  if (tc_str_to_int(text, &number)) return (uint64_t)number;
  uint64_t bits = 0;
  size_t at = 2;
  for (; at < text.size && tc_hex_value(text.data[at]) < 16; at++) bits = bits << 4 | tc_hex_value(text.data[at]);
  return tc_str_starts_with(text, TC_STR("0x")) && at == text.size && at <= 18 ? bits : tc_str_hash(text, 0);
}

static tc_cookie read_cookie(const tc_json_event *event) {
  tc_str local = tc_json_get(event->id2, "local"), global = tc_json_get(event->id2, "global");
  tc_str id = local.size ? local : global.size ? global : event->id;
  tc_cookie cookie = {local.size ? TC_COOKIE_OF_PROCESS : TC_COOKIE_OF_TRACE, tc_json_unquote(event->scope),
                      read_id(id)};
  if (!id.size) cookie.reach = TC_NO_COOKIE;
  return cookie;
}

static void pass_through(tc_json_interpreter *self, const tc_slice *slice) {
  const tc_sink *sink = &self->slices->sink;
  if (!sink->json_only) return;
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  tc_json_only_event only = {*slice, .end.is_missing = true, (char)event.phase};
  only.event.cookie = read_cookie(&event);
  if (only.event.cookie.reach == TC_COOKIE_OF_PROCESS) only.id_kind = TC_ID_LOCAL;
  if (only.event.cookie.reach == TC_COOKIE_OF_TRACE) only.id_kind = event.id2.size ? TC_ID_GLOBAL : TC_ID_PLAIN;
  sink->json_only(sink->self, &only);
}

static bool is_set(tc_str flag) {
  return flag.size && flag.data[0] != 'f' && flag.data[0] != 'n' && flag.data[0] != '0';
}

static void add_bound_flow(tc_json_interpreter *self, tc_str text, const tc_slice *resolved) {
  tc_json_event event;
  tc_json_event_parse(&event, text);
  bool comes_in = is_set(event.flow_in), goes_out = is_set(event.flow_out);
  tc_flow_action action = !comes_in ? TC_FLOW_OUT : goes_out ? TC_FLOW_IN_OUT : TC_FLOW_IN;
  if (comes_in || goes_out)
    tc_flows_add(self->flows, &(tc_flow_point){action, read_id(event.bind_id), .is_in_verbatim = true}, resolved);
}

static bool can_end(const tc_stack *stack, tc_str name) {
  for (uint32_t depth = stack->depth; depth--;) {
    const tc_open_slice *open = &stack->slots.items[depth];
    if (!open->is_complete && (!name.size || tc_str_equals(name, open->slice.name.str))) return true;
  }
  return false;
}

static bool has_room(const tc_json_interpreter *self, const tc_stack *stack) {
  return stack->depth < TC_MAX_SLICE_DEPTH && self->slices->open_count < MAX_OPEN_SLICES;
}

static tc_slice_end end_of(const tc_slice *event) { return (tc_slice_end){event->start, event->args, event->verbatim}; }

static void resolve_on_thread(tc_json_interpreter *self, const tc_json_record *record, tc_slice *slice) {
  tc_stack *stack = tc_slices_stack(self->slices, TC_STACK_THREAD, slice->place.thread);
  if (!stack) return;
  const tc_slice *resolved = NULL;
  if (record->phase == 'X' && record->has_duration) {
    const tc_moment *start = &slice->start;
    tc_slice_end end = {.at.ts_ns = TC_MAX(start->ts_ns, tc_wrapping_add(start->ts_ns, record->duration_ns))};
    end.at.has_thread_ns = start->has_thread_ns && record->thread_duration.size &&
                           tc_json_time_ns(member(slice, record->thread_duration), &end.at.thread_ns);
    end.at.thread_ns = tc_wrapping_add(start->thread_ns, end.at.thread_ns);
    resolved = tc_slices_complete(self->slices, stack, slice, &end);
  } else if (record->phase == 'X') {
    // It never ends, and no E is meant for it.
    slice->is_complete = true;
    const tc_sink *sink = &self->slices->sink;
    if (sink->begin) sink->begin(sink->self, slice);
    if (sink->end) sink->end(sink->self, slice, &(tc_slice_end){.is_missing = true});
    resolved = slice;
  } else if (record->phase == 'B' && !stack->excess && has_room(self, stack)) {
    resolved = tc_slices_begin(self->slices, stack, slice);
  } else if (record->phase == 'E' && !stack->excess && can_end(stack, TC_STR(""))) {
    tc_slice_end end = end_of(slice);
    tc_slices_end(self->slices, stack, TC_STR(""), TC_STR(""), &end);
  } else if (record->phase == 'B' || record->phase == 'E') {
    stack->excess = record->phase == 'B' ? stack->excess + 1 : stack->excess - (stack->excess > 0);
    pass_through(self, slice);
  } else {
    resolved = tc_slices_instant(self->slices, stack, slice);
  }
  if (!resolved || !self->slices->sink.arrow) return;
  tc_flows_meet(self->flows, TC_STACK_THREAD, slice->place.thread, resolved);
  if (record->has_more) add_bound_flow(self, slice->verbatim, resolved);
}

static void resolve_async(tc_json_interpreter *self, char phase, tc_slice *slice) {
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  slice->row = TC_ON_COOKIE;
  slice->cookie = read_cookie(&event);
  bool is_nestable = phase == 'b' || phase == 'e' || phase == 'n', begins = phase == 'b' || phase == 'S';
  uint64_t seed = tc_str_hash(slice->cookie.scope,
                              slice->cookie.reach == TC_COOKIE_OF_PROCESS ? slice->place.process + 2ULL : is_nestable);
  uint64_t key = tc_stack_hash(is_nestable ? slice->category.str : slice->name.str, seed);
  // Looking a stack up makes it, and only a slice that uses it frees it again.
  bool is_known = tc_map_get(&self->slices->by_key, key, slice->cookie.value);
  bool may_open = begins && slice->cookie.reach != TC_NO_COOKIE && self->slices->open_count < MAX_OPEN_SLICES;
  tc_stack *stack = is_known || may_open ? tc_slices_stack(self->slices, key, slice->cookie.value) : NULL;
  if (begins && stack && has_room(self, stack)) {
    tc_slices_begin(self->slices, stack, slice);
  } else if ((phase == 'e' || phase == 'F') && stack && can_end(stack, slice->name.str)) {
    tc_slice_end end = end_of(slice);
    tc_slices_end(self->slices, stack, slice->name.str, TC_STR(""), &end);
  } else if (phase == 'n' || phase == 'T' || phase == 'p') {
    tc_slices_instant(self->slices, stack, slice);
  } else {
    pass_through(self, slice);
  }
}

// Whether one of the next few held events starts a slice on the thread of this one.
static bool precedes_slice(const tc_json_interpreter *self, uint32_t position) {
  const uint32_t lookahead = 16;
  for (uint32_t next = position + 1; next < TC_MIN(self->held.count, position + lookahead); next++) {
    const tc_json_record *record = &self->held.items[next].record;
    if (record->owner == self->held.items[position].record.owner && (record->phase == 'X' || record->phase == 'B'))
      return true;
  }
  return false;
}

static void resolve_flow(tc_json_interpreter *self, const tc_slice *slice, uint32_t position) {
  pass_through(self, slice);
  tc_stack *stack =
      self->slices->sink.arrow ? tc_slices_stack(self->slices, TC_STACK_THREAD, slice->place.thread) : NULL;
  if (!stack) return;
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  uint8_t phase = self->held.items[position].record.phase;
  tc_flow_action action = phase == 's' ? TC_FLOW_OUT : phase == 't' ? TC_FLOW_IN_OUT : TC_FLOW_TERMINATE;
  tc_flow_point point = {action, read_id(event.id), true, slice->name, slice->category, true};
  if (!event.id.size) return;
  if ((phase == 'f' && !event.bp.size) || precedes_slice(self, position)) {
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
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  tc_sample sample = {.ts_ns = slice->start.ts_ns, .place = slice->place, .verbatim = slice->verbatim};
  for (tc_json_children each = tc_json_children_of(event.args); sink->sample && tc_json_next(&each);) {
    if (!tc_json_double(each.value, &sample.value) || !isfinite(sample.value)) continue;
    sample.is_integer = tc_str_to_int(tc_json_unquote(each.value), &sample.integer);
    sample.place.track = series_track(self, slice, event.id, each.key);
    if (sample.place.track == TC_NONE) return;
    sink->sample(sink->self, &sample);
    sample.verbatim.size = 0;
    sample.shares_verbatim = true;
  }
  if (sample.verbatim.size) pass_through(self, slice);
}

static void resolve_held(tc_json_interpreter *self, uint32_t position) {
  const held_event *held = &self->held.items[position];
  if (self->copies_only) {
    const tc_sink *sink = &self->slices->sink;
    self->copy.event.verbatim = (tc_str){self->texts.data + held->text_start, held->text_size};
    sink->json_only(sink->self, &self->copy);
    return;
  }
  const tc_json_record *record = &held->record;
  const tc_track *owner = &self->trace->tracks.items[record->owner];
  tc_slice slice = {.start.ts_ns = self->held_ns,
                    .variety = tc_variety_of_phase((char)record->phase),
                    .place = tc_place_of(self->trace, TC_NONE, owner->thread, owner->process),
                    .verbatim = {self->texts.data + held->text_start, held->text_size}};
  slice.name.str = tc_json_text(member(&slice, record->name), &self->name);
  slice.category.str = tc_json_text(member(&slice, record->category), &self->category);
  slice.start.has_thread_ns =
      record->thread_time.size && tc_json_time_ns(member(&slice, record->thread_time), &slice.start.thread_ns);
  tc_str args = member(&slice, record->args);
  self->args.size = 0;
  if (args.size > 2 && tc_json_is_object(args)) tc_args_from_json(&self->args, args);
  slice.args = tc_buf_view(&self->args);
  // Cuts by process keep what is outside time and belongs to no process.
  bool is_timeless = self->held_ns == TC_NO_TIME;
  if (is_timeless && (record->phase == 'c' || record->scope == 'g')) slice.place.process = TC_NONE;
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

static int by_position(const void *first, const void *second) {
  const held_slice *a = first, *b = second;
  if (a->owner != b->owner) return a->owner < b->owner ? -1 : 1;
  return a->position < b->position ? -1 : a->position > b->position;
}

static int longest_first(const void *first, const void *second) {
  const held_slice *a = first, *b = second;
  int64_t a_ns = a->event.record.duration_ns, b_ns = b->event.record.duration_ns;
  return a->owner != b->owner || a_ns == b_ns ? by_position(a, b) : a_ns > b_ns ? -1 : 1;
}

// A thread's complete slices trade places among themselves, so nothing else changes its order.
static void put_parents_first(tc_json_interpreter *self) {
  tc_ctx *ctx = self->trace->ctx;
  self->sorted.count = self->positions.count = 0;
  for (uint32_t position = 0; position < self->held.count; position++) {
    const held_event *event = &self->held.items[position];
    if (event->record.phase != 'X' || !event->record.has_duration || event->record.has_more) continue;
    if (!TC_VEC_PUSH(ctx, &self->sorted, (held_slice){event->record.owner, position, *event})) return;
  }
  if (self->sorted.count < 2 || !TC_VEC_RESERVE(ctx, &self->positions, self->sorted.count)) return;
  qsort(self->sorted.items, self->sorted.count, sizeof(held_slice), by_position);
  for (uint32_t index = 0; index < self->sorted.count; index++)
    self->positions.items[index] = self->sorted.items[index].position;
  qsort(self->sorted.items, self->sorted.count, sizeof(held_slice), longest_first);
  for (uint32_t index = 0; index < self->sorted.count; index++)
    self->held.items[self->positions.items[index]] = self->sorted.items[index].event;
}

void tc_json_interpreter_flush(tc_json_interpreter *self) {
  if (self->held.count > 1) put_parents_first(self);
  for (uint32_t position = 0; position < self->held.count && !tc_failed(self->trace->ctx); position++)
    resolve_held(self, position);
  self->held.count = 0;
  self->texts.size = 0;
}

void tc_interpret_json_event(tc_json_interpreter *self, const tc_record *record) {
  if (record->ts_ns != self->held_ns || self->held.count == MAX_HELD_EVENTS || self->texts.size > MAX_HELD_BYTES)
    tc_json_interpreter_flush(self);
  self->held_ns = record->ts_ns;
  tc_str text = tc_str_skip(record->bytes, sizeof(tc_json_record));
  held_event event = {.text_start = self->texts.size, .text_size = text.size};
  memcpy(&event.record, record->bytes.data, sizeof event.record);
  tc_buf_put(&self->texts, text);
  TC_VEC_PUSH(self->trace->ctx, &self->held, event);
}
