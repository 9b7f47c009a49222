// Resolves the events of JSON input. Each reaches the writer once, with its text: as a slice, an instant or a sample
// where it makes sense as one, and as `other` where it does not.
#include <math.h>
#include <stdlib.h>

#include "base/json_value.h"
#include "input/json/event.h"
#include "input/kernel/markers.h"
#include "input/text/interpreters.h"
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

struct tc_json_resolver {
  tc_trace *trace;
  tc_slices *slices;
  tc_flows *flows;
  int64_t held_ns;
  TC_VEC(held_event) held;
  TC_VEC(held_slice) sorted;
  TC_VEC(uint32_t) positions;
  tc_buf texts, name, category, args, scratch;
  // Empty but for its text.
  tc_slice copy;
};

tc_json_resolver *tc_json_resolver_create(tc_slices *slices, tc_flows *flows) {
  tc_json_resolver *self = TC_NEW(slices->trace->ctx, tc_json_resolver);
  if (!self) return NULL;
  *self = (tc_json_resolver){slices->trace, slices, flows};
  self->texts = self->name = self->category = self->args = self->scratch = tc_buf_make(slices->trace->ctx);
  return self;
}

void tc_json_resolver_destroy(tc_json_resolver *resolver) {
  tc_ctx *ctx = resolver->trace->ctx;
  tc_buf *buffers[] = {&resolver->texts, &resolver->name, &resolver->category, &resolver->args, &resolver->scratch};
  for (size_t index = 0; index < TC_COUNT_OF(buffers); index++) tc_buf_free(buffers[index]);
  TC_VEC_FREE(ctx, &resolver->held);
  TC_VEC_FREE(ctx, &resolver->sorted);
  TC_VEC_FREE(ctx, &resolver->positions);
  tc_free(ctx, resolver);
}

TC_INLINE tc_str member(const tc_slice *slice, tc_span span) {
  return (tc_str){slice->verbatim.data + span.start, span.size};
}

static void pass_through(tc_json_resolver *self, const tc_slice *slice) {
  const tc_sink *sink = &self->slices->sink;
  static const tc_slice_end NO_END = {.is_missing = true};
  if (sink->other) sink->other(sink->self, slice, &NO_END);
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

static void read_scoped_id(const tc_json_event *event, tc_slice *slice) {
  tc_str local = tc_json_get(event->id2, "local"), global = tc_json_get(event->id2, "global");
  slice->id_kind = local.size ? TC_ID_LOCAL : global.size ? TC_ID_GLOBAL : event->id.size ? TC_ID_PLAIN : TC_ID_NONE;
  slice->id = read_id(local.size ? local : global.size ? global : event->id);
  slice->id_scope = tc_json_unquote(event->scope);
}

static bool is_set(tc_str flag) {
  return flag.size && flag.data[0] != 'f' && flag.data[0] != 'n' && flag.data[0] != '0';
}

static void add_bound_flow(tc_json_resolver *self, tc_str text, const tc_slice *resolved) {
  tc_json_event event;
  tc_json_event_parse(&event, text);
  bool comes_in = is_set(event.flow_in), goes_out = is_set(event.flow_out);
  tc_flow_action action = !comes_in ? TC_FLOW_OUT : goes_out ? TC_FLOW_IN_OUT : TC_FLOW_IN;
  if (comes_in || goes_out)
    tc_flows_add(self->flows, &(tc_flow_point){action, read_id(event.bind_id), .is_hidden = true}, resolved);
}

static bool can_end(const tc_stack *stack, tc_str name) {
  for (uint32_t depth = stack->depth; depth--;) {
    const tc_open_slice *open = &stack->slots.items[depth];
    if (!open->is_complete && (!name.size || tc_str_equals(name, open->slice.name.str))) return true;
  }
  return false;
}

static bool has_room(const tc_json_resolver *self, const tc_stack *stack) {
  return stack->depth < TC_MAX_SLICE_DEPTH && self->slices->open_count < MAX_OPEN_SLICES;
}

static tc_slice_end end_of(const tc_slice *event) {
  return (tc_slice_end){.has_thread_ns = event->has_thread_ns,
                        .ts_ns = event->ts_ns,
                        .thread_ns = event->thread_ns,
                        .args = event->args,
                        .verbatim = event->verbatim};
}

static void resolve_on_thread(tc_json_resolver *self, const tc_json_record *record, tc_slice *slice) {
  tc_stack *stack = tc_slices_stack(self->slices, TC_STACK_THREAD, slice->place.thread);
  if (!stack) return;
  const tc_slice *resolved = NULL;
  if (record->phase == 'X' && record->has_duration) {
    tc_slice_end end = {.ts_ns = TC_MAX(slice->ts_ns, tc_wrapping_add(slice->ts_ns, record->duration_ns))};
    end.has_thread_ns = slice->has_thread_ns && record->thread_duration.size &&
                        tc_json_time_ns(member(slice, record->thread_duration), &end.thread_ns);
    end.thread_ns = tc_wrapping_add(slice->thread_ns, end.thread_ns);
    resolved = tc_slices_complete(self->slices, stack, slice, &end);
  } else if (record->phase == 'X') {
    // It never ends, and no E is meant for it.
    const tc_sink *sink = &self->slices->sink;
    if (sink->begin) sink->begin(sink->self, slice);
    if (sink->end) sink->end(sink->self, slice, &(tc_slice_end){.is_missing = true});
    resolved = slice;
  } else if (record->phase == 'B' && !stack->excess && has_room(self, stack)) {
    slice->phase = 'X';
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

static void resolve_async(tc_json_resolver *self, tc_slice *slice) {
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  read_scoped_id(&event, slice);
  char phase = slice->phase;
  bool is_nestable = phase == 'b' || phase == 'e' || phase == 'n', begins = phase == 'b' || phase == 'S';
  uint64_t seed =
      tc_str_hash(slice->id_scope, slice->id_kind == TC_ID_LOCAL ? slice->place.process + 2ULL : is_nestable);
  uint64_t key = tc_stack_hash(is_nestable ? slice->category.str : slice->name.str, seed);
  // Looking a stack up makes it, and only a slice that uses it frees it again.
  bool is_known = tc_map_get(&self->slices->by_key, key, slice->id);
  bool may_open = begins && slice->id_kind != TC_ID_NONE && self->slices->open_count < MAX_OPEN_SLICES;
  tc_stack *stack = is_known || may_open ? tc_slices_stack(self->slices, key, slice->id) : NULL;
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
static bool precedes_slice(const tc_json_resolver *self, uint32_t position) {
  const uint32_t lookahead = 16;
  for (uint32_t next = position + 1; next < TC_MIN(self->held.count, position + lookahead); next++) {
    const tc_json_record *record = &self->held.items[next].record;
    if (record->owner == self->held.items[position].record.owner && (record->phase == 'X' || record->phase == 'B'))
      return true;
  }
  return false;
}

static void resolve_flow(tc_json_resolver *self, const tc_slice *slice, uint32_t position) {
  pass_through(self, slice);
  tc_stack *stack =
      self->slices->sink.arrow ? tc_slices_stack(self->slices, TC_STACK_THREAD, slice->place.thread) : NULL;
  if (!stack) return;
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  tc_flow_action action = slice->phase == 's' ? TC_FLOW_OUT : slice->phase == 't' ? TC_FLOW_IN_OUT : TC_FLOW_TERMINATE;
  tc_flow_point point = {action, read_id(event.id), true, slice->name, slice->category, true};
  if (!event.id.size) return;
  if ((slice->phase == 'f' && !event.bp.size) || precedes_slice(self, position)) {
    tc_flows_defer(self->flows, &point, stack);
  } else {
    tc_flows_add(self->flows, &point, tc_slices_innermost(self->slices, stack, slice->ts_ns));
  }
}

static uint32_t series_track(tc_json_resolver *self, const tc_slice *slice, tc_str id, tc_str key) {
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

static void resolve_counter(tc_json_resolver *self, const tc_slice *slice) {
  const tc_sink *sink = &self->slices->sink;
  tc_json_event event;
  tc_json_event_parse(&event, slice->verbatim);
  tc_sample sample = {.ts_ns = slice->ts_ns, .place = slice->place, .is_from_json = true, .verbatim = slice->verbatim};
  for (tc_json_children each = tc_json_children_of(event.args); sink->sample && tc_json_next(&each);) {
    if (!tc_json_double(each.value, &sample.value) || !isfinite(sample.value)) continue;
    sample.is_integer = tc_str_to_int(tc_json_unquote(each.value), &sample.integer);
    sample.place.track = series_track(self, slice, event.id, each.key);
    if (sample.place.track == TC_NONE) return;
    sink->sample(sink->self, &sample);
    sample.verbatim.size = 0;
  }
  if (sample.verbatim.size) pass_through(self, slice);
}

static void resolve_held(tc_json_resolver *self, uint32_t position) {
  const held_event *held = &self->held.items[position];
  if (self->trace->only_copies_json) {
    self->copy.verbatim = (tc_str){self->texts.data + held->text_start, held->text_size};
    pass_through(self, &self->copy);
    return;
  }
  const tc_json_record *record = &held->record;
  const tc_track *owner = &self->trace->tracks.items[record->owner];
  tc_slice slice = {.ts_ns = self->held_ns,
                    .phase = (char)record->phase,
                    .instant_scope = (char)record->scope,
                    .place = tc_place_of(self->trace, TC_NONE, owner->thread, owner->process),
                    .verbatim = {self->texts.data + held->text_start, held->text_size}};
  slice.name.str = tc_json_text(member(&slice, record->name), &self->name);
  slice.category.str = tc_json_text(member(&slice, record->category), &self->category);
  slice.has_thread_ns =
      record->thread_time.size && tc_json_time_ns(member(&slice, record->thread_time), &slice.thread_ns);
  tc_str args = member(&slice, record->args);
  self->args.size = 0;
  if (args.size > 2 && tc_json_is_object(args)) tc_args_from_json(&self->args, args);
  slice.args = tc_buf_view(&self->args);
  // Cuts by process keep what belongs to none.
  if (record->phase == 'c' || record->scope == 'g') slice.place.process = TC_NONE;
  switch (slice.ts_ns == TC_NO_TIME ? 0 : record->phase) {
    case 'i': slice.phase = 'I'; __attribute__((fallthrough));
    case 'I':
    case 'R':
    case 'B':
    case 'E':
    case 'X':
      if (record->scope == 't') {
        resolve_on_thread(self, record, &slice);
      } else {
        tc_slices_instant(self->slices, NULL, &slice);
      }
      break;
    case 'b':
    case 'e':
    case 'n':
    case 'S':
    case 'T':
    case 'p':
    case 'F': resolve_async(self, &slice); break;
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
static void put_parents_first(tc_json_resolver *self) {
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

void tc_json_resolver_flush(tc_json_resolver *resolver) {
  if (resolver->held.count > 1) put_parents_first(resolver);
  for (uint32_t position = 0; position < resolver->held.count && !tc_failed(resolver->trace->ctx); position++)
    resolve_held(resolver, position);
  resolver->held.count = 0;
  resolver->texts.size = 0;
}

void tc_resolve_json_event(tc_json_resolver *resolver, const tc_record *record) {
  if (record->ts_ns != resolver->held_ns || resolver->held.count == MAX_HELD_EVENTS ||
      resolver->texts.size > MAX_HELD_BYTES)
    tc_json_resolver_flush(resolver);
  resolver->held_ns = record->ts_ns;
  tc_str text = tc_str_skip(record->bytes, sizeof(tc_json_record));
  held_event event = {.text_start = resolver->texts.size, .text_size = text.size};
  memcpy(&event.record, record->bytes.data, sizeof event.record);
  tc_buf_put(&resolver->texts, text);
  TC_VEC_PUSH(resolver->trace->ctx, &resolver->held, event);
}
