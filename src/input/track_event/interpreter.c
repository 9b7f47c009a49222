#include "input/track_event/interpreter.h"

#include <math.h>

#include "fields.h"
#include "input/perfetto/lookups.h"
#include "input/phases.h"
#include "input/track_event/legacy_event.h"

static const tc_anomaly BROKEN_TRACK = {"track_ancestry",
                                        "events on tracks whose parents form a loop or are over 100 deep, dropped"};
static const tc_anomaly UNKNOWN_TYPE = {"unknown_event_type", "track events of an unknown type, dropped", TC_CAVEAT};
static const tc_anomaly WRONG_TRACK = {
    "event_on_wrong_track", "track events without the thread, process or kind of track that they need, dropped"};
static const tc_anomaly BAD_VALUE = {"bad_counter_value",
                                     "counter values that are missing, not finite or not on a counter track, dropped"};
static const tc_anomaly BAD_LEGACY = {"bad_legacy_event",
                                      "legacy events without their id, or with a negative duration, dropped"};
static const tc_anomaly LOOSE_FLOW = {"flow_without_slice", "flow events outside any slice, dropped"};

// Replacements for profile ids count up from here, well above the ids that V8 gives.
enum { FIRST_REPLACED_ID = 0x80000 };

// One event on its way through.
typedef struct {
  tc_track_events *events;
  tc_trackers *trackers;
  const tc_track *track;
  const tc_legacy_event *legacy;
  tc_str flow_ids;
  bool has_empty_name;
  tc_slice slice;
} event_state;

static void count(const event_state *event, const tc_anomaly *anomaly) {
  tc_count(event->trackers->trace->ctx, anomaly);
}

// A pid and tid stand for a newer thread once the id has been reused.
static uint32_t thread_of(tc_track_events *events, uint32_t index, int64_t ts_ns) {
  const tc_track *track = &events->trackers->trace->tracks.items[index];
  const tc_thread *threads = events->trackers->trace->identities.threads.items;
  uint32_t thread = track->thread;
  if (!track->is_implicit || thread == TC_NONE || TC_LIKELY(threads[thread].successor == TC_NONE)) return thread;
  uint32_t *latest = tc_map_entry(events->trackers->trace->ctx, &events->later_threads, index, 0);
  if (!latest) return thread;
  if (*latest) thread = *latest;
  while (threads[thread].successor != TC_NONE && threads[threads[thread].successor].first_seen_ns <= ts_ns) {
    thread = threads[thread].successor;
  }
  return *latest = thread;
}

static tc_place place_of(tc_track_events *events, uint32_t track, uint32_t sequence_track, int64_t ts_ns) {
  tc_trace *trace = events->trackers->trace;
  tc_place place = tc_place_of(trace, track, thread_of(events, track, ts_ns), trace->tracks.items[track].process);
  if (place.thread != TC_NONE || !sequence_track) return place;
  tc_place author = tc_place_of(trace, track, thread_of(events, sequence_track, ts_ns), TC_NONE);
  if (place.process == TC_NONE || place.process == author.process) place.author = author.thread;
  return place;
}

TC_INLINE uint64_t take_value(tc_cursor *cursor, bool is_double) {
  if (!is_double) return tc_record_varint(cursor);
  cursor->at += sizeof(double);
  return tc_load_u64(cursor->at - sizeof(double));
}

static void scale(tc_sample *sample, int64_t multiplier) {
  sample->value *= (double)multiplier;
  sample->is_integer &= fabs(sample->value) < 0x1p62;
  if (sample->is_integer) sample->integer *= multiplier;
}

// Nearly every event of Chrome's has one value, its thread's time, and this is the short way with that. False for any
// other values.
TC_INLINE bool take_thread_time(const tc_trace *trace, tc_str values, int64_t *thread_ns) {
  tc_cursor cursor = tc_cursor_over(values);
  uint64_t head = tc_record_varint(&cursor), value;
  if ((head & ((1 << TC_VALUE_FLAG_BITS) - 1)) != TC_VALUE_IS_EXTRA) return false;
  const tc_track *track = &trace->tracks.items[head >> TC_VALUE_FLAG_BITS];
  if (track->counts != TC_COUNTS_THREAD_TIME || track->is_broken || !tc_cursor_varint(&cursor, &value)) return false;
  // Within these bounds the product cannot overflow.
  uint64_t multiplier = track->multiplier > 0 ? (uint64_t)track->multiplier : 1;
  if (!tc_cursor_is_done(&cursor) || value >> 44 || multiplier >> 17) return false;
  *thread_ns = (int64_t)(value * multiplier);
  return true;
}

// Returns whether there was a value of the event's own.
TC_NOINLINE static bool resolve_values(event_state *event, tc_str values) {
  tc_trace *trace = event->trackers->trace;
  const tc_sink *sink = &event->trackers->sink;
  bool has_own = false;
  for (tc_cursor cursor = tc_cursor_over(values); !tc_cursor_is_done(&cursor);) {
    uint64_t head = tc_record_varint(&cursor);
    bool is_double = head & TC_VALUE_IS_DOUBLE;
    uint32_t index = (uint32_t)(head >> TC_VALUE_FLAG_BITS);
    const tc_track *track = &trace->tracks.items[index];
    uint64_t bits = take_value(&cursor, is_double),
             sum = head & TC_VALUE_HAS_SUM ? take_value(&cursor, is_double) : bits;
    if (track->is_incremental) bits = sum;
    tc_sample sample;
    sample.is_integer = !is_double;
    sample.integer = (int64_t)bits;
    sample.value = is_double ? tc_double_from_bits(bits) : (double)sample.integer;
    if (track->multiplier > 0) scale(&sample, track->multiplier);
    has_own |= !(head & TC_VALUE_IS_EXTRA);
    if (track->kind != TC_TRACK_COUNTER || track->is_broken || !isfinite(sample.value)) {
      count(event, &BAD_VALUE);
    } else if (head & TC_VALUE_IS_EXTRA && track->counts != TC_COUNTS_OTHER) {
      int64_t reading = sample.is_integer ? sample.integer : fabs(sample.value) < 0x1p62 ? (int64_t)sample.value : 0;
      *(track->counts == TC_COUNTS_THREAD_TIME ? &event->slice.start.thread_ns : &event->slice.start.instructions) =
          reading;
    } else if (sink->sample) {
      sink->sample(sink->self,
                   &(tc_sample){event->slice.start.ts_ns, tc_place_of(trace, index, track->thread, track->process),
                                sample.is_integer, sample.integer, sample.value});
    }
  }
  return has_own;
}

static void add_flows(const event_state *event, const tc_slice *slice) {
  static const tc_flow_action BY_DIRECTION[] = {[PB_TrackEvent_LegacyEvent_FlowDirection_FLOW_IN] = TC_FLOW_IN,
                                                [PB_TrackEvent_LegacyEvent_FlowDirection_FLOW_OUT] = TC_FLOW_OUT,
                                                [PB_TrackEvent_LegacyEvent_FlowDirection_FLOW_INOUT] = TC_FLOW_IN_OUT};
  const tc_legacy_event *legacy = event->legacy;
  tc_flows *flows = event->trackers->flows;
  if (legacy->has_bind_id && legacy->flow_direction && legacy->flow_direction < TC_COUNT_OF(BY_DIRECTION)) {
    tc_flows_add(flows, &(tc_flow_point){BY_DIRECTION[legacy->flow_direction], legacy->bind_id}, slice);
  }
  for (tc_str ids = event->flow_ids; ids.size; ids = tc_str_skip(ids, TC_FLOW_ID_BYTES)) {
    tc_flow_action action = ids.data[TC_FLOW_ID_BYTES - 1] ? TC_FLOW_TERMINATE : TC_FLOW_STEP;
    tc_flows_add(flows, &(tc_flow_point){action, tc_load_u64(ids.data)}, slice);
  }
}

static void enable_thread_clocks(tc_moment *moment, bool applies) {
  moment->has_thread_ns = applies && moment->thread_ns > 0;
  moment->has_instructions = applies && moment->instructions > 0;
}

// The end that a legacy event's durations imply.
static tc_slice_end end_after(const tc_moment *start, const tc_legacy_event *legacy) {
  return (tc_slice_end){{.ts_ns = tc_wrapping_add(start->ts_ns, legacy->duration_ns),
                         .thread_ns = tc_wrapping_add(start->thread_ns, legacy->thread_duration_ns),
                         .instructions = tc_wrapping_add(start->instructions, legacy->instruction_delta),
                         .has_thread_ns = start->has_thread_ns && legacy->has_thread_duration,
                         .has_instructions = start->has_instructions && legacy->has_instruction_delta}};
}

// An end without a name fits any slice. One whose name is empty fits, as in Perfetto, only a slice without a name, and
// so it goes by a name that no slice has.
static tc_str name_to_end(const event_state *event) {
  return event->has_empty_name ? TC_STR("\0") : event->slice.name.str;
}

static tc_stack *stack_of(const event_state *event) {
  const tc_place *place = &event->slice.place;
  bool is_shared = event->track->kind == TC_TRACK_THREAD && !event->track->has_own_stack;
  return tc_slices_stack(&event->trackers->slices, is_shared ? TC_STACK_THREAD : TC_STACK_TRACK,
                         is_shared ? place->thread : place->track);
}

// Ends the slice of the stack that this event is the end of.
static const tc_slice *end_slice(const event_state *event, tc_stack *stack) {
  tc_slice_end end = {event->slice.start, event->slice.args};
  return tc_slices_end(&event->trackers->slices, stack, name_to_end(event), event->slice.category.str, &end);
}

// Moves an instant off its thread, to its process or to the whole trace.
static void widen_instant(event_state *event, tc_row row) {
  tc_slice *slice = &event->slice;
  slice->row = row;
  enable_thread_clocks(&slice->start, false);
  if (slice->place.thread != TC_NONE) slice->place.author = slice->place.thread;
  slice->place.thread = TC_NONE;
  if (row == TC_ON_TRACE) slice->place = tc_place_of(event->trackers->trace, 0, TC_NONE, TC_NONE);
}

static void resolve_scoped_instant(event_state *event, tc_row row) {
  if (row == TC_ON_PROCESS && event->slice.place.process == TC_NONE) {
    count(event, &WRONG_TRACK);
    return;
  }
  event->slice.place.track = TC_NONE;
  widen_instant(event, row);
  add_flows(event, tc_slices_instant(&event->trackers->slices, NULL, &event->slice));
}

typedef enum { BEGINS, ENDS, IS_COMPLETE, IS_INSTANT } track_action;

static void resolve_on_track(event_state *event, track_action action) {
  tc_slice *slice = &event->slice;
  tc_slices *slices = &event->trackers->slices;
  tc_track_kind kind = event->track->kind;
  if (kind == TC_TRACK_THREAD) {
    slice->row = TC_ON_THREAD;
  } else if (action == IS_INSTANT && kind <= TC_TRACK_PROCESS) {
    widen_instant(event, kind == TC_TRACK_PROCESS ? TC_ON_PROCESS : TC_ON_TRACE);
  } else {
    slice->row = TC_ON_TRACK;
  }
  tc_stack *stack = stack_of(event);
  if (!stack) return;
  const tc_slice *resolved;
  if (action == ENDS) {
    resolved = end_slice(event, stack);
  } else if (action == IS_COMPLETE) {
    tc_slice_end end = end_after(&slice->start, event->legacy);
    if (event->legacy->duration_ns < 0 || end.at.ts_ns < 0) {
      count(event, &BAD_LEGACY);
      return;
    }
    resolved = tc_slices_complete(slices, stack, slice, &end);
  } else {
    resolved = action == BEGINS ? tc_slices_begin(slices, stack, slice) : tc_slices_instant(slices, stack, slice);
  }
  if (action != ENDS) tc_flows_meet(event->trackers->flows, stack->key, stack->subkey, resolved);
  if (event->flow_ids.size || event->legacy->has_bind_id) add_flows(event, resolved);
}

TC_NOINLINE static void resolve_state(event_state *event) {
  if (event->track->kind != TC_TRACK_STATE) {
    count(event, &WRONG_TRACK);
    return;
  }
  tc_stack *stack = stack_of(event);
  if (!stack) return;
  tc_slice *slice = &event->slice;
  if (stack->depth) tc_slices_end_at(&event->trackers->slices, stack, slice->start.ts_ns);
  slice->row = TC_ON_TRACK;
  slice->variety = TC_STATE;
  enable_thread_clocks(&slice->start, false);
  if (slice->name.str.size) tc_slices_begin(&event->trackers->slices, stack, slice);
}

static tc_str async_scope(const event_state *event) {
  const tc_slice *slice = &event->slice;
  if (!event->legacy->id_scope.size) return slice->variety == TC_PLAIN ? slice->category.str : slice->name.str;
  tc_buf *scope = &event->trackers->scratch;
  scope->size = 0;
  tc_buf_put(scope, slice->category.str);
  tc_buf_put_byte(scope, ':');
  tc_buf_put(scope, event->legacy->id_scope);
  return tc_buf_view(scope);
}

static void resolve_legacy_async(event_state *event, track_action action) {
  tc_slice *slice = &event->slice;
  tc_slices *slices = &event->trackers->slices;
  const tc_legacy_event *legacy = event->legacy;
  bool is_local = legacy->id_kind == TC_ID_LOCAL;
  if (!legacy->id_kind || (is_local && slice->place.process == TC_NONE)) {
    count(event, legacy->id_kind ? &WRONG_TRACK : &BAD_LEGACY);
    return;
  }
  slice->row = TC_ON_COOKIE;
  slice->cookie = (tc_cookie){is_local ? TC_COOKIE_OF_PROCESS : TC_COOKIE_OF_TRACE, async_scope(event),
                              legacy->id ^ event->events->trackers->trace->source_salt};
  slice->place.track = TC_NONE;
  enable_thread_clocks(&slice->start, legacy->uses_async_tts);
  uint64_t key = tc_stack_hash(slice->cookie.scope, is_local ? slice->place.process : TC_NONE);
  tc_stack *stack = tc_slices_stack(slices, key, legacy->id);
  if (!stack) return;
  if (action == ENDS) {
    add_flows(event, end_slice(event, stack));
  } else {
    add_flows(event,
              action == BEGINS ? tc_slices_begin(slices, stack, slice) : tc_slices_instant(slices, stack, slice));
  }
}

static void resolve_legacy_flow(event_state *event, char phase) {
  if (!event->legacy->id_kind) {
    count(event, &BAD_LEGACY);
    return;
  }
  tc_stack *stack = stack_of(event);
  if (!stack) return;
  tc_flow_action action = phase == 's' ? TC_FLOW_OUT : phase == 't' ? TC_FLOW_IN_OUT : TC_FLOW_IN;
  tc_flow_point point = {action, event->legacy->id, true, event->slice.name, event->slice.category};
  if (phase == 'f' && !event->legacy->binds_to_enclosing) {
    tc_flows_defer(event->trackers->flows, &point, stack);
    return;
  }
  const tc_slice *enclosing = tc_slices_innermost(&event->trackers->slices, stack, event->slice.start.ts_ns);
  if (!enclosing) count(event, &LOOSE_FLOW);
  tc_flows_add(event->trackers->flows, &point, enclosing);
}

// The legacy viewer refuses a trace in which two processes use one profile id.
static uint64_t unshared_profile_id(tc_track_events *events, uint64_t id, uint32_t process) {
  tc_ctx *ctx = events->trackers->trace->ctx;
  uint32_t *owner = tc_map_entry(ctx, &events->profile_ids, id, TC_NONE);
  if (owner && !*owner) *owner = process + 1;
  if (!owner || *owner == process + 1) return id;
  uint32_t replacement = tc_map_get(&events->profile_ids, id, process);
  if (replacement) return replacement;
  do {
    replacement = FIRST_REPLACED_ID + events->replaced_ids++;
  } while (tc_map_get(&events->profile_ids, replacement, TC_NONE));
  tc_map_set(ctx, &events->profile_ids, replacement, TC_NONE, TC_NONE);
  tc_map_set(ctx, &events->profile_ids, id, process, replacement);
  return replacement;
}

static void pass_json_only(event_state *event, char phase) {
  const tc_legacy_event *legacy = event->legacy;
  const tc_sink *sink = &event->trackers->sink;
  tc_json_only_event only = {event->slice, end_after(&event->slice.start, legacy), phase, legacy->id_kind};
  only.end.is_missing = !legacy->has_duration;
  only.event.cookie = (tc_cookie){.scope = legacy->id_scope, .value = legacy->id};
  if (phase == 'P' && legacy->id_kind)
    only.event.cookie.value = unshared_profile_id(event->events, legacy->id, event->slice.place.process);
  if (sink->json_only) sink->json_only(sink->self, &only);
}

static void resolve_thread_phase(event_state *event, char phase) {
  switch (phase) {
    case 'B': resolve_on_track(event, BEGINS); break;
    case 'E': resolve_on_track(event, ENDS); break;
    case 'X': resolve_on_track(event, IS_COMPLETE); break;
    case 'I':
    case 'i': resolve_on_track(event, IS_INSTANT); break;
    default: pass_json_only(event, phase);
  }
}

TC_NOINLINE static void resolve_phase(event_state *event, char phase) {
  uint32_t scope = phase == 'I' || phase == 'i' ? event->legacy->instant_scope : 0;
  bool is_global = scope == PB_TrackEvent_LegacyEvent_InstantEventScope_SCOPE_GLOBAL;
  if (is_global || scope == PB_TrackEvent_LegacyEvent_InstantEventScope_SCOPE_PROCESS) {
    resolve_scoped_instant(event, is_global ? TC_ON_TRACE : TC_ON_PROCESS);
    return;
  }
  event->slice.variety = tc_variety_of_phase(phase);
  switch (phase) {
    case 'b':
    case 'S': resolve_legacy_async(event, BEGINS); break;
    case 'e':
    case 'F': resolve_legacy_async(event, ENDS); break;
    case 'n':
    case 'T':
    case 'p': resolve_legacy_async(event, IS_INSTANT); break;
    case 's':
    case 't':
    case 'f': resolve_legacy_flow(event, phase); break;
    case 'R': resolve_on_track(event, IS_INSTANT); break;
    default:
      if (event->slice.place.thread == TC_NONE) {
        count(event, &WRONG_TRACK);
      } else {
        resolve_thread_phase(event, phase);
      }
  }
}

static void resolve_type(event_state *event, uint8_t type) {
  switch (type) {
    case PB_TrackEvent_Type_TYPE_SLICE_BEGIN: resolve_on_track(event, BEGINS); break;
    case PB_TrackEvent_Type_TYPE_SLICE_END: resolve_on_track(event, ENDS); break;
    case PB_TrackEvent_Type_TYPE_INSTANT: resolve_on_track(event, IS_INSTANT); break;
    default: count(event, &UNKNOWN_TYPE);
  }
}

TC_INLINE tc_str take_bytes(tc_cursor *cursor) {
  tc_str bytes = {0};
  return tc_cursor_bytes(cursor, &bytes) ? bytes : (tc_str){0};
}

TC_NOINLINE void tc_interpret_track_event(tc_track_events *events, const tc_record *record) {
  static const tc_legacy_event NO_LEGACY = {0};
  tc_trace *trace = events->trackers->trace;
  uint8_t flags = record->bytes.data[0], type = record->bytes.data[1];
  tc_cursor cursor = {record->bytes.data + 2, record->bytes.data + record->bytes.size};
  uint32_t track = (uint32_t)tc_record_varint(&cursor), sequence_track = (uint32_t)tc_record_varint(&cursor);
  event_state event;
  tc_zero(&event, sizeof event);
  event.events = events;
  event.trackers = events->trackers;
  event.track = &trace->tracks.items[track];
  event.legacy = &NO_LEGACY;
  event.has_empty_name = flags & TC_HAS_EMPTY_NAME;
  tc_slice *slice = &event.slice;
  slice->start.ts_ns = record->ts_ns;
  slice->name = tc_text_decode(trace, &cursor);
  if (TC_UNLIKELY(tc_lookup_has(trace, TC_LOOKUP_SLICE_NAME)))
    slice->name = tc_lookup_rename(trace, TC_LOOKUP_SLICE_NAME, slice->name);
  slice->category = tc_text_decode(trace, &cursor);
  tc_legacy_event legacy;
  if (flags & TC_HAS_LEGACY) {
    tc_legacy_event_parse(take_bytes(&cursor), &legacy);
    event.legacy = &legacy;
  }
  if (flags & TC_HAS_THREAD_NS) slice->start.thread_ns = (int64_t)take_value(&cursor, true);
  if (flags & TC_HAS_INSTRUCTIONS) slice->start.instructions = (int64_t)take_value(&cursor, true);
  bool has_value = false;
  if (flags & TC_HAS_VALUES) {
    tc_str values = take_bytes(&cursor);
    if (!take_thread_time(trace, values, &slice->start.thread_ns)) has_value = resolve_values(&event, values);
  }
  if (flags & TC_HAS_FLOWS) event.flow_ids = take_bytes(&cursor);
  slice->args = tc_str_between(cursor.at, cursor.end);
  if (type == PB_TrackEvent_Type_TYPE_COUNTER) {
    if (!has_value) count(&event, &BAD_VALUE);
    return;
  }
  if (event.track->is_broken) {
    count(&event, &BROKEN_TRACK);
    return;
  }
  slice->place = place_of(events, track, sequence_track, record->ts_ns);
  enable_thread_clocks(&slice->start, slice->place.thread != TC_NONE || event.legacy->uses_async_tts);
  if (type == PB_TrackEvent_Type_TYPE_STATE) {
    resolve_state(&event);
  } else if (event.legacy->phase) {
    resolve_phase(&event, event.legacy->phase);
  } else {
    resolve_type(&event, type);
  }
}

void tc_track_events_free(tc_track_events *events) {
  tc_map_free(events->trackers->trace->ctx, &events->later_threads);
  tc_map_free(events->trackers->trace->ctx, &events->profile_ids);
}
