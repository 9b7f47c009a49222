#include "input/track_event/interpreter.h"

#include <math.h>

#include "fields.h"
#include "input/perfetto/lookups.h"
#include "input/track_event/legacy_event.h"

static const tc_anomaly BROKEN_TRACK = {"track_ancestry",
                                        "events on tracks whose parents form a loop or are over 100 deep, dropped"};
static const tc_anomaly UNKNOWN_TYPE = {"unknown_event_type", "track events of an unknown type, dropped"};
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
  const tc_track *track;
  const tc_legacy_event *legacy;
  tc_str flow_ids;
  bool has_empty_name;
  tc_slice slice;
} event_state;

static void count(const event_state *event, const tc_anomaly *anomaly) { tc_count(event->events->trace->ctx, anomaly); }

// A pid and tid stand for a newer thread once the id has been reused.
static uint32_t thread_of(tc_track_events *events, uint32_t index, int64_t ts_ns) {
  const tc_track *track = &events->trace->tracks.items[index];
  const tc_thread *threads = events->trace->identities.threads.items;
  uint32_t thread = track->thread;
  if (!track->is_implicit || thread == TC_NONE || TC_LIKELY(threads[thread].successor == TC_NONE)) return thread;
  uint32_t *latest = tc_map_entry(events->trace->ctx, &events->later_threads, index, 0);
  if (!latest) return thread;
  if (*latest) thread = *latest;
  while (threads[thread].successor != TC_NONE && threads[threads[thread].successor].first_seen_ns <= ts_ns) {
    thread = threads[thread].successor;
  }
  return *latest = thread;
}

static tc_place place_of(tc_track_events *events, uint32_t track, uint32_t sequence_track, int64_t ts_ns) {
  tc_trace *trace = events->trace;
  tc_place place = tc_place_of(trace, track, thread_of(events, track, ts_ns), trace->tracks.items[track].process);
  if (place.thread != TC_NONE || !sequence_track) return place;
  tc_place writer = tc_place_of(trace, track, thread_of(events, sequence_track, ts_ns), TC_NONE);
  if (place.process == TC_NONE || place.process == writer.process) {
    place.pid = writer.pid;
    place.tid = writer.tid;
  }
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

// Returns whether there was a value of the event's own.
static bool resolve_values(event_state *event, tc_str values) {
  tc_trace *trace = event->events->trace;
  const tc_sink *sink = &event->events->slices->sink;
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
      *(track->counts == TC_COUNTS_THREAD_TIME ? &event->slice.thread_ns : &event->slice.instructions) = reading;
    } else if (sink->sample) {
      sink->sample(sink->self,
                   &(tc_sample){event->slice.ts_ns, tc_place_of(trace, index, track->thread, track->process),
                                sample.is_integer, sample.integer, sample.value});
    }
  }
  return has_own;
}

static void add_flows(const event_state *event, const tc_slice *slice, bool is_hidden) {
  static const tc_flow_action BY_DIRECTION[] = {[PB_TrackEvent_LegacyEvent_FlowDirection_FLOW_IN] = TC_FLOW_IN,
                                                [PB_TrackEvent_LegacyEvent_FlowDirection_FLOW_OUT] = TC_FLOW_OUT,
                                                [PB_TrackEvent_LegacyEvent_FlowDirection_FLOW_INOUT] = TC_FLOW_IN_OUT};
  const tc_legacy_event *legacy = event->legacy;
  tc_flows *flows = event->events->flows;
  if (legacy->has_bind_id && legacy->flow_direction && legacy->flow_direction < TC_COUNT_OF(BY_DIRECTION)) {
    tc_flows_add(flows, &(tc_flow_point){BY_DIRECTION[legacy->flow_direction], legacy->bind_id, .is_hidden = is_hidden},
                 slice);
  }
  for (tc_str ids = event->flow_ids; ids.size; ids = tc_str_skip(ids, TC_FLOW_ID_BYTES)) {
    tc_flow_action action = ids.data[TC_FLOW_ID_BYTES - 1] ? TC_FLOW_TERMINATE : TC_FLOW_STEP;
    tc_flows_add(flows, &(tc_flow_point){action, tc_load_u64(ids.data), .is_hidden = is_hidden}, slice);
  }
}

static void enable_thread_clocks(tc_slice *slice, bool applies) {
  slice->has_thread_ns = applies && slice->thread_ns > 0;
  slice->has_instructions = applies && slice->instructions > 0;
}

static tc_slice_end end_here(const tc_slice *slice) {
  return (tc_slice_end){false,        slice->has_thread_ns, slice->has_instructions,
                        slice->ts_ns, slice->thread_ns,     slice->instructions,
                        slice->args};
}

// The end that a legacy event's durations imply.
static tc_slice_end end_after(const tc_slice *slice, const tc_legacy_event *legacy) {
  return (tc_slice_end){.has_thread_ns = slice->has_thread_ns && legacy->has_thread_duration,
                        .has_instructions = slice->has_instructions && legacy->has_instruction_delta,
                        .ts_ns = tc_wrapping_add(slice->ts_ns, legacy->duration_ns),
                        .thread_ns = tc_wrapping_add(slice->thread_ns, legacy->thread_duration_ns),
                        .instructions = tc_wrapping_add(slice->instructions, legacy->instruction_delta)};
}

// An end without a name fits any slice. One whose name is empty fits, as in Perfetto, only a slice without a name, and
// so it goes by a name that no slice has.
static tc_str name_to_end(const event_state *event) {
  return event->has_empty_name ? TC_STR("\0") : event->slice.name.str;
}

static tc_stack *stack_of(const event_state *event) {
  const tc_place *place = &event->slice.place;
  bool is_shared = event->track->kind == TC_TRACK_THREAD && !event->track->has_own_stack;
  return tc_slices_stack(event->events->slices, is_shared ? TC_STACK_THREAD : TC_STACK_TRACK,
                         is_shared ? place->thread : place->track);
}

static void make_async(event_state *event, char phase) {
  event->slice.phase = phase;
  event->slice.id_kind = event->slice.place.process == TC_NONE ? TC_ID_PLAIN : TC_ID_LOCAL;
  event->slice.id = event->slice.place.track;
  tc_trace_need_path(event->events->trace, event->slice.place.track);
}

static void make_instant(event_state *event, char scope) {
  tc_slice *slice = &event->slice;
  slice->phase = 'I';
  slice->instant_scope = scope;
  if (scope == 't') return;
  enable_thread_clocks(slice, false);
  slice->place.thread = TC_NONE;
  if (scope == 'g') slice->place = (tc_place){0, TC_NONE, TC_NONE, 0, 0};
}

static void resolve_scoped_instant(event_state *event, char scope) {
  if (scope == 'p' && event->slice.place.process == TC_NONE) {
    count(event, &WRONG_TRACK);
    return;
  }
  event->slice.place.track = TC_NONE;
  make_instant(event, scope);
  add_flows(event, tc_slices_instant(event->events->slices, NULL, &event->slice), false);
}

// `action` is 'B', 'E', 'X', 'I' or 'R'.
static void resolve_on_track(event_state *event, char action) {
  tc_slice *slice = &event->slice;
  tc_slices *slices = event->events->slices;
  tc_track_kind kind = event->track->kind;
  bool is_instant = action == 'I' || action == 'R';
  if (is_instant && kind <= TC_TRACK_PROCESS) {
    make_instant(event, (char)(kind == TC_TRACK_THREAD ? 't' : kind == TC_TRACK_PROCESS ? 'p' : 'g'));
    if (action == 'R') slice->phase = 'R';
  } else if (kind == TC_TRACK_THREAD) {
    slice->phase = 'X';
  } else {
    make_async(event, is_instant ? 'n' : 'b');
  }
  tc_stack *stack = stack_of(event);
  if (!stack) return;
  const tc_slice *resolved;
  if (action == 'E') {
    tc_slice_end end = end_here(slice);
    resolved = tc_slices_end(slices, stack, name_to_end(event), slice->category.str, &end);
  } else if (action == 'X') {
    tc_slice_end end = end_after(slice, event->legacy);
    if (event->legacy->duration_ns < 0 || end.ts_ns < 0) {
      count(event, &BAD_LEGACY);
      return;
    }
    resolved = tc_slices_complete(slices, stack, slice, &end);
  } else {
    resolved = is_instant ? tc_slices_instant(slices, stack, slice) : tc_slices_begin(slices, stack, slice);
  }
  if (action != 'E') tc_flows_meet(event->events->flows, stack->key, stack->subkey, resolved);
  if (event->flow_ids.size || event->legacy->has_bind_id) add_flows(event, resolved, false);
}

static void resolve_state(event_state *event) {
  if (event->track->kind != TC_TRACK_STATE) {
    count(event, &WRONG_TRACK);
    return;
  }
  tc_stack *stack = stack_of(event);
  if (!stack) return;
  tc_slices *slices = event->events->slices;
  if (stack->depth) tc_slices_end(slices, stack, TC_STR(""), TC_STR(""), &(tc_slice_end){.ts_ns = event->slice.ts_ns});
  make_async(event, 'b');
  enable_thread_clocks(&event->slice, false);
  event->slice.is_state = true;
  if (event->slice.name.str.size) tc_slices_begin(slices, stack, &event->slice);
}

static tc_str async_scope(const event_state *event, bool is_nestable) {
  if (!event->legacy->id_scope.size) return is_nestable ? event->slice.category.str : event->slice.name.str;
  tc_buf *scope = &event->events->scope;
  scope->size = 0;
  tc_buf_put(scope, event->slice.category.str);
  tc_buf_put_byte(scope, ':');
  tc_buf_put(scope, event->legacy->id_scope);
  return tc_buf_view(scope);
}

static void resolve_legacy_async(event_state *event, char phase) {
  tc_slice *slice = &event->slice;
  tc_slices *slices = event->events->slices;
  const tc_legacy_event *legacy = event->legacy;
  bool is_local = legacy->id_kind == TC_ID_LOCAL;
  if (!legacy->id_kind || (is_local && slice->place.process == TC_NONE)) {
    count(event, legacy->id_kind ? &WRONG_TRACK : &BAD_LEGACY);
    return;
  }
  slice->phase = phase;
  slice->id_kind = is_local ? TC_ID_LOCAL : TC_ID_PLAIN;
  slice->id = legacy->id;
  slice->id_scope = async_scope(event, phase == 'b' || phase == 'e' || phase == 'n');
  slice->place.track = TC_NONE;
  enable_thread_clocks(slice, legacy->uses_async_tts);
  tc_stack *stack =
      tc_slices_stack(slices, tc_stack_hash(slice->id_scope, is_local ? slice->place.process : TC_NONE), slice->id);
  if (!stack) return;
  tc_slice_end end = end_here(slice);
  const tc_slice *resolved = phase == 'b' || phase == 'S' ? tc_slices_begin(slices, stack, slice)
                             : phase == 'e' || phase == 'F'
                                 ? tc_slices_end(slices, stack, name_to_end(event), slice->category.str, &end)
                                 : tc_slices_instant(slices, stack, slice);
  add_flows(event, resolved, true);
}

static void resolve_legacy_flow(event_state *event, char phase) {
  tc_track_events *events = event->events;
  if (!event->legacy->id_kind) {
    count(event, &BAD_LEGACY);
    return;
  }
  tc_stack *stack = stack_of(event);
  if (!stack) return;
  tc_flow_point point = {phase == 's'   ? TC_FLOW_OUT
                         : phase == 't' ? TC_FLOW_IN_OUT
                                        : TC_FLOW_IN,
                         event->legacy->id, true, event->slice.name, event->slice.category};
  if (phase == 'f' && !event->legacy->binds_to_enclosing) {
    tc_flows_defer(events->flows, &point, stack);
    return;
  }
  const tc_slice *enclosing = tc_slices_innermost(events->slices, stack, event->slice.ts_ns);
  if (!enclosing) count(event, &LOOSE_FLOW);
  tc_flows_add(events->flows, &point, enclosing);
}

// The legacy viewer refuses a trace in which two processes use one profile id.
static uint64_t unshared_profile_id(tc_track_events *events, uint64_t id, uint32_t process) {
  tc_ctx *ctx = events->trace->ctx;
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

static void pass_through(event_state *event, char phase) {
  tc_slice *slice = &event->slice;
  const tc_legacy_event *legacy = event->legacy;
  const tc_sink *sink = &event->events->slices->sink;
  slice->phase = phase;
  slice->id_kind = legacy->id_kind;
  slice->id = phase == 'P' && legacy->id_kind ? unshared_profile_id(event->events, legacy->id, slice->place.process)
                                              : legacy->id;
  slice->id_scope = legacy->id_scope;
  tc_slice_end end = end_after(slice, legacy);
  end.is_missing = !legacy->has_duration;
  if (sink->other) sink->other(sink->self, slice, &end);
}

static void resolve_phase(event_state *event, char phase) {
  uint32_t scope = phase == 'I' || phase == 'i' ? event->legacy->instant_scope : 0;
  if (scope == PB_TrackEvent_LegacyEvent_InstantEventScope_SCOPE_GLOBAL ||
      scope == PB_TrackEvent_LegacyEvent_InstantEventScope_SCOPE_PROCESS) {
    resolve_scoped_instant(event, scope == PB_TrackEvent_LegacyEvent_InstantEventScope_SCOPE_GLOBAL ? 'g' : 'p');
    return;
  }
  switch (phase) {
    case 'b':
    case 'e':
    case 'n':
    case 'S':
    case 'T':
    case 'p':
    case 'F': resolve_legacy_async(event, phase); return;
    case 's':
    case 't':
    case 'f': resolve_legacy_flow(event, phase); return;
    case 'R': resolve_on_track(event, phase); return;
    default: break;
  }
  if (event->slice.place.thread == TC_NONE) {
    count(event, &WRONG_TRACK);
  } else if (phase == 'B' || phase == 'E' || phase == 'X' || phase == 'I' || phase == 'i') {
    resolve_on_track(event, (char)(phase == 'i' ? 'I' : phase));
  } else {
    pass_through(event, phase);
  }
}

TC_INLINE tc_str take_bytes(tc_cursor *cursor) {
  tc_str bytes = {0};
  return tc_cursor_bytes(cursor, &bytes) ? bytes : (tc_str){0};
}

TC_NOINLINE void tc_resolve_track_event(tc_track_events *events, const tc_record *record) {
  static const tc_legacy_event NO_LEGACY = {0};
  tc_trace *trace = events->trace;
  uint8_t flags = record->bytes.data[0], type = record->bytes.data[1];
  tc_cursor cursor = {record->bytes.data + 2, record->bytes.data + record->bytes.size};
  uint32_t track = (uint32_t)tc_record_varint(&cursor), sequence_track = (uint32_t)tc_record_varint(&cursor);
  event_state event;
  tc_zero(&event, sizeof event);
  event.events = events;
  event.track = &trace->tracks.items[track];
  event.legacy = &NO_LEGACY;
  event.has_empty_name = flags & TC_HAS_EMPTY_NAME;
  tc_slice *slice = &event.slice;
  slice->ts_ns = record->ts_ns;
  slice->name = tc_lookup_rename(trace, TC_LOOKUP_SLICE_NAME, tc_text_decode(trace, &cursor));
  slice->category = tc_text_decode(trace, &cursor);
  tc_legacy_event legacy;
  if (flags & TC_HAS_LEGACY) {
    tc_legacy_event_parse(take_bytes(&cursor), &legacy);
    event.legacy = &legacy;
  }
  if (flags & TC_HAS_THREAD_NS) slice->thread_ns = (int64_t)take_value(&cursor, true);
  if (flags & TC_HAS_INSTRUCTIONS) slice->instructions = (int64_t)take_value(&cursor, true);
  bool has_value = flags & TC_HAS_VALUES && resolve_values(&event, take_bytes(&cursor));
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
  enable_thread_clocks(slice, slice->place.thread != TC_NONE || event.legacy->uses_async_tts);
  if (type == PB_TrackEvent_Type_TYPE_STATE) {
    resolve_state(&event);
  } else if (event.legacy->phase) {
    resolve_phase(&event, event.legacy->phase);
  } else if (type <= PB_TrackEvent_Type_TYPE_INSTANT) {
    resolve_on_track(&event, "?BEI"[type]);
  } else {
    count(&event, &UNKNOWN_TYPE);
  }
}

void tc_track_events_free(tc_track_events *events) {
  tc_map_free(events->trace->ctx, &events->later_threads);
  tc_map_free(events->trace->ctx, &events->profile_ids);
  tc_buf_free(&events->scope);
}
