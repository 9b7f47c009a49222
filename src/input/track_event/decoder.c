#include "input/track_event/decoder.h"

#include "fields.h"
#include "input/perfetto/timed.h"
#include "input/track_event/args/gatherer.h"
#include "input/track_event/args/walker.h"
#include "input/track_event/counter_values.h"
#include "input/track_event/legacy_event.h"
#include "input/track_event/track_table.h"
#include "wire/cold.h"

static const tc_anomaly NO_TIME = {"event_without_time", "track events without a time or a sequence, dropped"};
static const tc_anomaly NO_TYPE = {"event_without_type", "track events without a type or phase, dropped"};
static const tc_anomaly NO_THREAD = {"event_with_zero_id", "track events with a pid or tid of 0, dropped"};
static const tc_anomaly MISSING_NAME = {"missing_interned_name", "event names and categories that were never interned"};
static const tc_anomaly BAD_SAMPLE = {"bad_stack_sample",
                                      "stack samples without a thread or a whole callstack, dropped"};
static const tc_anomaly SURPLUS_VALUE = {"counter_value_without_uuid", "extra counter values without a track, dropped"};

typedef TC_VEC(uint64_t) numbers;

// By iid: the ids in the trace's pool of a sequence's interned names, or 0. Recorders count iids up from 1, so this
// spares nearly every event two look-ups in a hash table.
typedef TC_VEC(uint32_t) pooled_names;
enum { MAX_DIRECT_IID = 1 << 12 };

// What a sequence keeps for its track events.
typedef struct {
  uint32_t revision;
  uint64_t default_uuid;
  uint32_t default_track;
  // The default tracks of extra counter values: integers, and doubles.
  numbers default_counters[2];
  pooled_names names, categories;
  // The sequence thread, or 0.
  uint32_t thread_track;
  tc_thread_ids thread;
  // The running values hold while the sequence's count of breaks is this one.
  bool has_running;
  uint32_t running_breaks;
  int64_t running_ns, running_thread_ns, running_instructions;
} event_sequence;

// A value that an event gives as a step from the running one, or whole.
typedef struct {
  enum { NOT_GIVEN, GIVEN_WHOLE, GIVEN_AS_DELTA } given;
  int64_t value;
} reading;

// The small parts of one event.
typedef struct {
  uint64_t type, name_iid, uuid;
  bool has_uuid, has_name;
  tc_str name, legacy_bytes, process_start, active_processes;
  // Nearly every event has one interned category. Any others are read again from the event.
  enum { NO_CATEGORY, ONE_INTERNED_CATEGORY, OTHER_CATEGORIES } categories;
  uint64_t category_iid;
  uint32_t value_field;
  uint64_t value_bits;
  reading ns, thread_ns, instructions;
} event_parts;

struct tc_event_decoder {
  tc_trace *trace;
  tc_clocks *clocks;
  bool stores_events;
  // NULL unless it wants events.
  const tc_packet_watcher *watcher;
  tc_track_table tracks;
  tc_args_gatherer args;
  tc_counter_values values;
  // Scratch for one event. The pairs are of integers and doubles, and of flows that go on and that end.
  numbers extra_values[2], extra_tracks[2], flows[2], old_flows[2];
  tc_buf category;
};

tc_event_decoder *tc_event_decoder_create(tc_trace *trace, tc_clocks *clocks, bool stores_events) {
  tc_event_decoder *decoder = TC_NEW(trace->ctx, tc_event_decoder);
  if (!decoder) return NULL;
  *decoder = (tc_event_decoder){.trace = trace,
                                .clocks = clocks,
                                .stores_events = stores_events,
                                .tracks = {trace, trace->tracks.count},
                                .args = tc_args_gatherer_make(trace),
                                .values = {.trace = trace, .stored = tc_buf_make(trace->ctx)},
                                .category = tc_buf_make(trace->ctx)};
  trace->args_reader = tc_track_event_args_reader(trace);
  return decoder;
}

void tc_event_decoder_watch(tc_event_decoder *decoder, const tc_packet_watcher *watcher) { decoder->watcher = watcher; }

static void append_values(tc_ctx *ctx, numbers *list, tc_values values) {
  for (uint64_t value; tc_values_next(&values, &value);) TC_VEC_PUSH(ctx, list, value);
}

// Inlined, because passing the field's address to a call would force the hot loop to keep its field in memory.
TC_INLINE void append_numbers(tc_ctx *ctx, numbers *list, const tc_field *field, tc_wire_type type) {
  if (field->type != TC_WIRE_BYTES && list->count < list->capacity) {
    list->items[list->count++] = field->value;
  } else {
    append_values(ctx, list, tc_values_of(field, type));
  }
}

TC_INLINE void append_tracks(tc_event_decoder *decoder, numbers *list, const tc_field *field) {
  uint32_t first = list->count;
  append_numbers(decoder->trace->ctx, list, field, TC_WIRE_VARINT);
  for (; first < list->count; first++) list->items[first] = tc_track_of_uuid(&decoder->tracks, list->items[first]);
}

// What a sequence's defaults stand for also changes when a uuid passes to a new track.
TC_INLINE uint32_t revision_of(const tc_event_decoder *decoder, const tc_sequence *sequence) {
  return sequence->revision + decoder->tracks.replacements;
}

static void read_defaults(tc_event_decoder *decoder, const tc_sequence *sequence, event_sequence *state) {
  state->revision = revision_of(decoder, sequence);
  state->names.count = state->categories.count = 0;
  state->default_uuid = state->default_counters[0].count = state->default_counters[1].count = 0;
  TC_EACH_FIELD(field, tc_find_field(sequence->defaults, PB_TracePacketDefaults_track_event_defaults).bytes) {
    if (field.number == PB_TrackEventDefaults_track_uuid) state->default_uuid = field.value;
    if (field.number == PB_TrackEventDefaults_extra_counter_track_uuids)
      append_tracks(decoder, &state->default_counters[0], &field);
    if (field.number == PB_TrackEventDefaults_extra_double_counter_track_uuids)
      append_tracks(decoder, &state->default_counters[1], &field);
  }
  state->default_track = tc_track_of_uuid(&decoder->tracks, state->default_uuid);
}

static void set_sequence_thread(tc_event_decoder *decoder, const tc_sequence *sequence, tc_str thread,
                                tc_thread_ids ids) {
  event_sequence *state = sequence->extra;
  if (!sequence->is_valid) return;
  state->thread = ids;
  state->thread_track = tc_track_of_thread(&decoder->tracks, ids);
  state->has_running = true;
  state->running_breaks = sequence->breaks;
  state->running_ns = tc_microseconds_to_ns(tc_find_field(thread, PB_ThreadDescriptor_reference_timestamp_us).value);
  state->running_thread_ns =
      tc_microseconds_to_ns(tc_find_field(thread, PB_ThreadDescriptor_reference_thread_time_us).value);
  state->running_instructions =
      (int64_t)tc_find_field(thread, PB_ThreadDescriptor_reference_thread_instruction_count).value;
}

static void decode_descriptor(tc_event_decoder *decoder, const tc_sequence *sequence, const tc_packet *packet,
                              tc_str descriptor, tc_time time) {
  const event_sequence *state = sequence->extra;
  uint32_t track = tc_track_describe(&decoder->tracks, descriptor, packet->trusted_pid, time);
  tc_field thread = tc_find_field(descriptor, PB_TrackDescriptor_thread);
  if (!track || !thread.number || (state->thread_track && state->default_track && track != state->default_track))
    return;
  tc_str chrome_thread = tc_find_field(descriptor, PB_TrackDescriptor_chrome_thread).bytes;
  set_sequence_thread(decoder, sequence, thread.bytes,
                      tc_thread_ids_of(thread.bytes, chrome_thread, packet->trusted_pid));
}

TC_INLINE void note_category(event_parts *parts, const tc_field *field) {
  bool is_lone_iid = field->type == TC_WIRE_VARINT && field->number == PB_TrackEvent_category_iids;
  parts->categories = is_lone_iid && parts->categories == NO_CATEGORY ? ONE_INTERNED_CATEGORY : OTHER_CATEGORIES;
  parts->category_iid = field->value;
}

// Reads the event's fields. The args and the lists go to the decoder's scratch.
static void read_parts(tc_event_decoder *decoder, tc_str event, event_parts *parts) {
  tc_ctx *ctx = decoder->trace->ctx;
  tc_cursor cursor = tc_cursor_over(event);
  tc_field field;
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    switch (field.number) {
      case PB_TrackEvent_type: parts->type = field.value; break;
      case PB_TrackEvent_name_iid: parts->name_iid = field.value; break;
      case PB_TrackEvent_name:
        parts->has_name = true;
        parts->name = field.bytes;
        break;
      case PB_TrackEvent_legacy_event: parts->legacy_bytes = field.bytes; break;
      case PB_TrackEvent_track_uuid:
        parts->has_uuid = true;
        parts->uuid = field.value;
        break;
      case PB_TrackEvent_category_iids:
      case PB_TrackEvent_categories: note_category(parts, &field); break;
      case PB_TrackEvent_counter_value:
      case PB_TrackEvent_double_counter_value:
        parts->value_field = field.number;
        parts->value_bits = field.value;
        break;
      case PB_TrackEvent_timestamp_delta_us:
        parts->ns = (reading){GIVEN_AS_DELTA, tc_microseconds_to_ns(field.value)};
        break;
      case PB_TrackEvent_timestamp_absolute_us:
        if (field.value && !parts->ns.given) parts->ns = (reading){GIVEN_WHOLE, tc_microseconds_to_ns(field.value)};
        break;
      case PB_TrackEvent_thread_time_delta_us:
        parts->thread_ns = (reading){GIVEN_AS_DELTA, tc_microseconds_to_ns(field.value)};
        break;
      case PB_TrackEvent_thread_time_absolute_us:
        if (!parts->thread_ns.given) parts->thread_ns = (reading){GIVEN_WHOLE, tc_microseconds_to_ns(field.value)};
        break;
      case PB_TrackEvent_thread_instruction_count_delta:
        parts->instructions = (reading){GIVEN_AS_DELTA, (int64_t)field.value};
        break;
      case PB_TrackEvent_thread_instruction_count_absolute:
        if (!parts->instructions.given) parts->instructions = (reading){GIVEN_WHOLE, (int64_t)field.value};
        break;
      case PB_TrackEvent_extra_counter_values:
        append_numbers(ctx, &decoder->extra_values[0], &field, TC_WIRE_VARINT);
        break;
      case PB_TrackEvent_extra_double_counter_values:
        append_numbers(ctx, &decoder->extra_values[1], &field, TC_WIRE_FIXED64);
        break;
      case PB_TrackEvent_extra_counter_track_uuids: append_tracks(decoder, &decoder->extra_tracks[0], &field); break;
      case PB_TrackEvent_extra_double_counter_track_uuids:
        append_tracks(decoder, &decoder->extra_tracks[1], &field);
        break;
      case PB_TrackEvent_flow_ids: append_numbers(ctx, &decoder->flows[0], &field, TC_WIRE_FIXED64); break;
      case PB_TrackEvent_terminating_flow_ids: append_numbers(ctx, &decoder->flows[1], &field, TC_WIRE_FIXED64); break;
      case PB_TrackEvent_flow_ids_old: append_numbers(ctx, &decoder->old_flows[0], &field, TC_WIRE_VARINT); break;
      case PB_TrackEvent_terminating_flow_ids_old:
        append_numbers(ctx, &decoder->old_flows[1], &field, TC_WIRE_VARINT);
        break;
      default:
        if (field.number == PB_TrackEvent_process_start_event) parts->process_start = field.bytes;
        if (field.number == PB_TrackEvent_chrome_active_processes) parts->active_processes = field.bytes;
        if (decoder->stores_events)
          tc_args_gather(&decoder->args, &(tc_field){field.number, field.type, field.value, field.bytes},
                         tc_str_between(start, cursor.at));
    }
  }
  if (!tc_cursor_is_done(&cursor)) tc_count(ctx, &tc_malformed_message);
}

static void start_event(tc_event_decoder *decoder, const tc_sequence *sequence) {
  tc_args_start(&decoder->args, sequence);
  decoder->values.stored.size = 0;
  for (int kind = 0; kind < 2; kind++) {
    decoder->extra_values[kind].count = decoder->extra_tracks[kind].count = 0;
    decoder->flows[kind].count = decoder->old_flows[kind].count = 0;
  }
}

// False for a delta without a running value.
static bool make_whole(const tc_sequence *sequence, reading *given, int64_t *running) {
  if (given->given != GIVEN_AS_DELTA) return true;
  const event_sequence *state = sequence->extra;
  if (!state->has_running || state->running_breaks != sequence->breaks) return false;
  given->value = *running = tc_wrapping_add(*running, given->value);
  return true;
}

// An event's own time is used as it is if its clock has no route.
static tc_time monotonic_time(tc_event_decoder *decoder, int64_t ns) {
  uint32_t clock = tc_clocks_find(decoder->clocks, PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC, 0);
  return tc_known_time(ns < 0 ? ns : tc_clocks_convert(decoder->clocks, clock, ns).ns);
}

TC_INLINE uint32_t pooled_id(const pooled_names *known, uint64_t iid) {
  return iid < known->count ? known->items[iid] : 0;
}

static tc_text remember(tc_ctx *ctx, const tc_sequence *sequence, pooled_names *known, uint64_t iid, tc_text text) {
  // The table stays in proportion to what the sequence has interned.
  if (iid >= MAX_DIRECT_IID || iid > sequence->entries.count) return text;
  while (known->count <= iid) {
    if (!TC_VEC_PUSH(ctx, known, 0)) return text;
  }
  known->items[iid] = text.id;
  return text;
}

static tc_text interned_name(tc_event_decoder *decoder, const tc_sequence *sequence, uint32_t table, uint64_t iid) {
  tc_interned *entry = tc_sequence_find(sequence, table, iid);
  if (entry) return tc_interned_text(decoder->trace, entry);
  tc_count(decoder->trace->ctx, &MISSING_NAME);
  return (tc_text){0};
}

static void append_category(tc_buf *joined, tc_str category) {
  if (joined->size && category.size) tc_buf_put_byte(joined, ',');
  tc_buf_put(joined, category);
}

static tc_text join_categories(tc_event_decoder *decoder, const tc_sequence *sequence, tc_str event) {
  tc_buf *joined = &decoder->category;
  joined->size = 0;
  uint64_t count = 0, iid = 0;
  TC_EACH_FIELD(field, event) {
    tc_values iids = tc_values_of(&field, TC_WIRE_VARINT);
    for (; field.number == PB_TrackEvent_category_iids && tc_values_next(&iids, &iid) &&
           joined->size <= TC_MAX_RECORD_BYTES;
         count++) {
      append_category(joined, interned_name(decoder, sequence, PB_InternedData_event_categories, iid).str);
    }
  }
  TC_EACH_FIELD(field, event) {
    if (field.number == PB_TrackEvent_categories) append_category(joined, field.bytes);
  }
  if (count == 1 && !joined->size && !tc_sequence_find(sequence, PB_InternedData_event_categories, iid)) {
    TC_BUF_PUT(joined, "unknown(");
    tc_buf_put_uint(joined, iid);
    tc_buf_put_byte(joined, ')');
  }
  return tc_trace_text(decoder->trace, tc_buf_view(joined));
}

TC_NOINLINE static tc_text look_up_category(tc_event_decoder *decoder, const tc_sequence *sequence,
                                            const event_parts *parts, tc_str event) {
  tc_interned *entry = parts->categories == ONE_INTERNED_CATEGORY
                           ? tc_sequence_find(sequence, PB_InternedData_event_categories, parts->category_iid)
                           : NULL;
  if (!entry) return join_categories(decoder, sequence, event);
  event_sequence *state = sequence->extra;
  return remember(decoder->trace->ctx, sequence, &state->categories, parts->category_iid,
                  tc_interned_text(decoder->trace, entry));
}

TC_INLINE tc_text category_of(tc_event_decoder *decoder, const tc_sequence *sequence, const event_parts *parts,
                              tc_str event) {
  if (parts->categories == NO_CATEGORY) return (tc_text){0};
  const event_sequence *state = sequence->extra;
  uint32_t id = parts->categories == ONE_INTERNED_CATEGORY ? pooled_id(&state->categories, parts->category_iid) : 0;
  return TC_LIKELY(id) ? tc_trace_pooled(decoder->trace, id) : look_up_category(decoder, sequence, parts, event);
}

TC_INLINE tc_text name_of(tc_event_decoder *decoder, const tc_sequence *sequence, uint64_t iid) {
  event_sequence *state = sequence->extra;
  uint32_t id = pooled_id(&state->names, iid);
  if (TC_LIKELY(id)) return tc_trace_pooled(decoder->trace, id);
  return remember(decoder->trace->ctx, sequence, &state->names, iid,
                  interned_name(decoder, sequence, PB_InternedData_event_names, iid));
}

// TC_NONE if the event must be dropped.
static uint32_t track_of(tc_event_decoder *decoder, const event_sequence *state, const event_parts *parts,
                         const tc_legacy_event *legacy) {
  uint32_t track = parts->has_uuid ? tc_track_of_uuid(&decoder->tracks, parts->uuid) : state->default_track;
  bool is_on_thread = legacy->has_pid || (state->thread_track && (legacy->has_tid || !parts->has_uuid || !parts->type));
  if (track || !is_on_thread) return track;
  tc_thread_ids ids = state->thread;
  if (legacy->has_pid) ids = (tc_thread_ids){.pid = legacy->pid, .tid = -1, .is_sandboxed = ids.is_sandboxed};
  if (legacy->has_tid) ids.tid = legacy->tid;
  if (!ids.pid || !ids.tid) return TC_NONE;
  return legacy->has_pid || legacy->has_tid ? tc_track_of_thread(&decoder->tracks, ids) : state->thread_track;
}

TC_INLINE void note_use(tc_trace *trace, uint64_t track, tc_time time) {
  // A track whose events all wait for their clock gets its thread at the very end.
  int64_t ns = time.state == TC_TIME_KNOWN ? TC_MAX(time.ns, 0) : INT64_MAX - 1;
  tc_track *used = &trace->tracks.items[track];
  used->first_use_ns = TC_MIN(used->first_use_ns, ns);
  used->last_use_ns = TC_MAX(used->last_use_ns, ns);
}

static void gather_values(tc_event_decoder *decoder, const tc_sequence *sequence, const event_parts *parts,
                          uint32_t track, tc_time time) {
  const event_sequence *state = sequence->extra;
  if (parts->value_field && parts->type == PB_TrackEvent_Type_TYPE_COUNTER) {
    uint32_t flags = parts->value_field == PB_TrackEvent_double_counter_value ? TC_VALUE_IS_DOUBLE : 0;
    tc_counter_values_add(&decoder->values, sequence, track, flags, parts->value_bits);
  }
  for (int kind = 0; kind < 2; kind++) {
    const numbers *values = &decoder->extra_values[kind];
    if (!values->count) continue;
    const numbers *tracks =
        decoder->extra_tracks[kind].count ? &decoder->extra_tracks[kind] : &state->default_counters[kind];
    if (values->count > tracks->count)
      tc_count_many(decoder->trace->ctx, &SURPLUS_VALUE, values->count - tracks->count);
    for (uint32_t index = 0; index < values->count && index < tracks->count; index++) {
      note_use(decoder->trace, tracks->items[index], time);
      tc_counter_values_add(&decoder->values, sequence, (uint32_t)tracks->items[index],
                            TC_VALUE_IS_EXTRA | (kind ? TC_VALUE_IS_DOUBLE : 0), values->items[index]);
    }
  }
}

static const numbers *flows_of(const tc_event_decoder *decoder, int terminates) {
  return decoder->flows[terminates].count ? &decoder->flows[terminates] : &decoder->old_flows[terminates];
}

TC_INLINE uint8_t *encode_bytes(uint8_t *at, tc_str bytes) {
  return tc_copy(tc_encode_varint(at, bytes.size), bytes.data, bytes.size);
}
TC_INLINE uint8_t *encode_fixed(uint8_t *at, uint64_t value) {
  return (uint8_t *)memcpy(at, &value, sizeof value) + sizeof value;
}

TC_INLINE void store_event(tc_event_decoder *decoder, const event_sequence *state, const event_parts *parts,
                           uint32_t track, tc_text name, tc_text category, tc_time time) {
  const size_t fixed_room = 2 + (size_t)7 * TC_MAX_VARINT_BYTES;
  tc_trace *trace = decoder->trace;
  tc_str values = tc_buf_view(&decoder->values.stored);
  size_t flow_bytes = ((size_t)flows_of(decoder, 0)->count + flows_of(decoder, 1)->count) * TC_FLOW_ID_BYTES;
  uint8_t *at = tc_timed_reserve(trace, TC_LANE_EVENTS, time,
                                 fixed_room + tc_text_room(name) + tc_text_room(category) + parts->legacy_bytes.size +
                                     values.size + flow_bytes + tc_args_room(&decoder->args));
  if (!at) return;
  *at++ = (uint8_t)((parts->legacy_bytes.size ? TC_HAS_LEGACY : 0) | (parts->thread_ns.given ? TC_HAS_THREAD_NS : 0) |
                    (parts->instructions.given ? TC_HAS_INSTRUCTIONS : 0) | (values.size ? TC_HAS_VALUES : 0) |
                    (flow_bytes ? TC_HAS_FLOWS : 0) | (parts->has_name && !name.str.size ? TC_HAS_EMPTY_NAME : 0));
  *at++ = (uint8_t)TC_MIN(parts->type, UINT8_MAX);
  at = tc_encode_varint(tc_encode_varint(at, track), state->thread_track);
  at = tc_text_encode(tc_text_encode(at, name), category);
  if (parts->legacy_bytes.size) at = encode_bytes(at, parts->legacy_bytes);
  if (parts->thread_ns.given) at = encode_fixed(at, (uint64_t)parts->thread_ns.value);
  if (parts->instructions.given) at = encode_fixed(at, (uint64_t)parts->instructions.value);
  if (values.size) at = encode_bytes(at, values);
  if (flow_bytes) {
    at = tc_encode_varint(at, flow_bytes);
    for (int terminates = 0; terminates < 2; terminates++) {
      const numbers *ids = flows_of(decoder, terminates);
      for (uint32_t index = 0; index < ids->count; index++) {
        at = encode_fixed(at, ids->items[index]);
        *at++ = (uint8_t)terminates;
      }
    }
  }
  tc_timed_commit(trace, TC_LANE_EVENTS, time, TC_RECORD_TRACK_EVENT, tc_args_encode(&decoder->args, at));
  if (time.state == TC_TIME_KNOWN) tc_trace_note_time(trace, time.ns);
  if (decoder->args.used_modules.count) tc_args_note_modules(&decoder->args, time.ns);
}

static void add_name(tc_trace *trace, tc_time time, tc_name_record record) {
  tc_timed_add(trace, TC_LANE_SYSTEM, time, TC_RECORD_NAME, TC_BYTES_OF(record), TC_STR(""));
}

// Returns whether the metadata event names a thread or a process.
static bool decode_naming(tc_trace *trace, tc_str event, tc_str name, uint32_t track, tc_time time) {
  bool names_thread = tc_str_equals(name, TC_STR("thread_name"));
  if (!names_thread && !tc_str_equals(name, TC_STR("process_name"))) return false;
  TC_EACH_FIELD(field, event) {
    if (field.number != PB_TrackEvent_debug_annotations) continue;
    uint32_t value = tc_trace_intern(trace, tc_find_field(field.bytes, PB_DebugAnnotation_string_value).bytes);
    if (value) add_name(trace, time, (tc_name_record){names_thread ? TC_NAMES_THREAD : TC_NAMES_PROCESS, track, value});
    break;
  }
  return true;
}

static void decode_process_start(tc_trace *trace, tc_str start, tc_time time) {
  tc_field pid = tc_find_field(start, PB_AndroidProcessStartEvent_pid);
  uint32_t name = tc_trace_intern(trace, tc_find_field(start, PB_AndroidProcessStartEvent_process_name).bytes);
  if (pid.number) add_name(trace, time, (tc_name_record){TC_NAMES_STARTED_PROCESS, (uint32_t)pid.value, name});
}

static void decode_active_processes(tc_trace *trace, tc_str active, tc_time time) {
  TC_EACH_FIELD(field, active) {
    tc_values pids = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t pid; field.number == PB_ChromeActiveProcesses_pid && tc_values_next(&pids, &pid);) {
      add_name(trace, time, (tc_name_record){TC_NAMES_STARTED_PROCESS, (uint32_t)pid, 0});
    }
  }
}

TC_NOINLINE static void decode_event(tc_event_decoder *decoder, const tc_sequence *sequence, const tc_packet *packet,
                                     tc_str event, tc_time time) {
  static const tc_legacy_event NO_LEGACY = {0};
  tc_trace *trace = decoder->trace;
  event_sequence *state = sequence->extra;
  event_parts parts;
  tc_zero(&parts, sizeof parts);
  start_event(decoder, sequence);
  read_parts(decoder, event, &parts);
  if (!packet->has_sequence_id || (!parts.ns.given && !packet->has_timestamp) ||
      !make_whole(sequence, &parts.ns, &state->running_ns) ||
      !make_whole(sequence, &parts.thread_ns, &state->running_thread_ns) ||
      !make_whole(sequence, &parts.instructions, &state->running_instructions)) {
    tc_count(trace->ctx, &NO_TIME);
    return;
  }
  if (parts.ns.given) time = monotonic_time(decoder, parts.ns.value);
  tc_legacy_event parsed;
  if (parts.legacy_bytes.size) tc_legacy_event_parse(parts.legacy_bytes, &parsed);
  const tc_legacy_event *legacy = parts.legacy_bytes.size ? &parsed : &NO_LEGACY;
  uint32_t track = track_of(decoder, state, &parts, legacy);
  gather_values(decoder, sequence, &parts, track == TC_NONE ? 0 : track, time);
  if (track == TC_NONE || (!parts.type && !legacy->phase)) {
    tc_count(trace->ctx, track == TC_NONE ? &NO_THREAD : &NO_TYPE);
    return;
  }
  note_use(trace, track, time);
  note_use(trace, state->thread_track, time);
  if (TC_UNLIKELY(decoder->watcher)) decoder->watcher->event(decoder->watcher->self, track, time, NULL);
  uint64_t name_iid = parts.name_iid ? parts.name_iid : legacy->name_iid;
  tc_text name = name_iid ? name_of(decoder, sequence, name_iid) : (tc_text){0};
  parts.has_name |= name.str.data != NULL;
  if (!name.str.size && parts.name.size) name = tc_trace_text(trace, parts.name);
  if (parts.process_start.size) decode_process_start(trace, parts.process_start, time);
  if (parts.active_processes.size) decode_active_processes(trace, parts.active_processes, time);
  if (legacy->phase == 'M' && decode_naming(trace, event, name.str, track, time)) return;
  if (decoder->stores_events) {
    store_event(decoder, state, &parts, track, name, category_of(decoder, sequence, &parts, event), time);
  } else {
    trace->unstored_events++;
  }
}

static void decode_samples(tc_event_decoder *decoder, const tc_sequence *sequence, tc_str samples) {
  tc_trace *trace = decoder->trace;
  event_sequence *state = sequence->extra;
  start_event(decoder, sequence);
  numbers *callstacks = &decoder->extra_values[0], *deltas = &decoder->extra_values[1];
  TC_EACH_FIELD(field, samples) {
    if (field.number == PB_StreamingProfilePacket_callstack_iid)
      append_numbers(trace->ctx, callstacks, &field, TC_WIRE_VARINT);
    if (field.number == PB_StreamingProfilePacket_timestamp_delta_us)
      append_numbers(trace->ctx, deltas, &field, TC_WIRE_VARINT);
  }
  tc_text name = tc_trace_text(trace, TC_STR("StackCpuSampling"));
  tc_text category = tc_trace_text(trace, TC_STR("disabled-by-default-cpu_profiler"));
  const event_parts parts = {.type = PB_TrackEvent_Type_TYPE_INSTANT};
  uint32_t stored = 0;
  for (uint32_t index = 0; index < deltas->count; index++) {
    reading ns = {GIVEN_AS_DELTA, tc_microseconds_to_ns(deltas->items[index])};
    if (!make_whole(sequence, &ns, &state->running_ns) || index >= callstacks->count || !decoder->stores_events)
      continue;
    tc_args_start(&decoder->args, sequence);
    if (!tc_args_gather_callstack(&decoder->args, callstacks->items[index])) continue;
    tc_time time = monotonic_time(decoder, ns.value);
    note_use(trace, state->thread_track, time);
    store_event(decoder, state, &parts, state->thread_track, name, category, time);
    if (decoder->watcher)
      decoder->watcher->event(decoder->watcher->self, state->thread_track, time, &callstacks->items[index]);
    stored++;
  }
  if (decoder->stores_events) tc_count_many(trace->ctx, &BAD_SAMPLE, callstacks->count - stored);
}

TC_NOINLINE void tc_event_decode(tc_event_decoder *decoder, tc_sequence *sequence, const tc_packet *packet,
                                 const tc_payload *payload, tc_time time) {
  if (!sequence->extra) sequence->extra = TC_NEW(decoder->trace->ctx, event_sequence);
  event_sequence *state = sequence->extra;
  if (!state) return;
  if (state->revision != revision_of(decoder, sequence)) read_defaults(decoder, sequence, state);
  tc_str bytes = payload->bytes;
  switch (payload->number) {
    case PB_TracePacket_track_event: decode_event(decoder, sequence, packet, bytes, time); break;
    case PB_TracePacket_track_descriptor: decode_descriptor(decoder, sequence, packet, bytes, time); break;
    case PB_TracePacket_streaming_profile_packet: decode_samples(decoder, sequence, bytes); break;
    case PB_TracePacket_process_descriptor:
      tc_track_describe_old(&decoder->tracks, PB_TrackDescriptor_process, bytes, time);
      break;
    case PB_TracePacket_thread_descriptor:
      tc_track_describe_old(&decoder->tracks, PB_TrackDescriptor_thread, bytes, time);
      set_sequence_thread(decoder, sequence, bytes, tc_thread_ids_of(bytes, TC_STR(""), 0));
      break;
    default: break;
  }
}

void tc_event_decoder_finish(tc_event_decoder *decoder) {
  tc_track_table_finish(&decoder->tracks);
  tc_args_number_modules(&decoder->args);
  if (decoder->trace->event_schema) tc_schema_link(decoder->trace->event_schema);
}
