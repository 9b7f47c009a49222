// Compiled for size.
#include "packets/cut/interning.h"

#include "base/map.h"
#include "input/kernel/bundle.h"
#include "wire/encode.h"

// The messages that we know the ids of. In any other, each number may be an id, and is taken for one.
typedef enum {
  NOT_LISTED,
  UNKNOWN,
  WITHOUT_IDS,
  PACKET,
  DEFAULTS,
  EVENT_DEFAULTS,
  DESCRIPTOR,
  EVENT,
  LEGACY_EVENT,
  ANNOTATION,
  TASK,
  PERF_SAMPLE,
  STACK_SAMPLES,
  HEAP_PROFILE,
  HEAP_DUMP,
  HEAP_SAMPLE,
  CALLSTACK,
  FRAME,
  MAPPING,
  CODE_ADDRESS,
  BUNDLE,
  MESSAGE_KINDS,
} message_kind;

// A field holds ids into a table, or a message.
typedef struct {
  uint8_t table, message;
} field_rule;

// No table has this number. Track uuids are followed like its ids.
enum { TRACKS = 63, MAX_LISTED_FIELD = PB_TracePacket_perf_sample };

#define IDS(name) \
  { .table = PB_InternedData_##name }
#define HOLDS(kind) \
  { .message = (kind) }
#define UUIDS \
  { .table = TRACKS }
static const field_rule RULES[MESSAGE_KINDS][MAX_LISTED_FIELD + 1] = {
    [PACKET] = {[PB_TracePacket_track_event] = HOLDS(EVENT),
                [PB_TracePacket_trace_packet_defaults] = HOLDS(DEFAULTS),
                [PB_TracePacket_track_descriptor] = HOLDS(DESCRIPTOR),
                [PB_TracePacket_thread_descriptor] = HOLDS(WITHOUT_IDS),
                [PB_TracePacket_perf_sample] = HOLDS(PERF_SAMPLE),
                [PB_TracePacket_streaming_profile_packet] = HOLDS(STACK_SAMPLES),
                [PB_TracePacket_profile_packet] = HOLDS(HEAP_PROFILE),
                [PB_TracePacket_heap_graph] = HOLDS(WITHOUT_IDS),
                [PB_TracePacket_ftrace_events] = HOLDS(BUNDLE)},
    [DEFAULTS] = {[PB_TracePacketDefaults_track_event_defaults] = HOLDS(EVENT_DEFAULTS)},
    [EVENT_DEFAULTS] = {[PB_TrackEventDefaults_track_uuid] = UUIDS,
                        [PB_TrackEventDefaults_extra_counter_track_uuids] = UUIDS,
                        [PB_TrackEventDefaults_extra_double_counter_track_uuids] = UUIDS},
    [DESCRIPTOR] = {[PB_TrackDescriptor_uuid] = UUIDS},
    [EVENT] = {[PB_TrackEvent_track_uuid] = UUIDS,
               [PB_TrackEvent_extra_counter_track_uuids] = UUIDS,
               [PB_TrackEvent_extra_double_counter_track_uuids] = UUIDS,
               [PB_TrackEvent_name_iid] = IDS(event_names),
               [PB_TrackEvent_category_iids] = IDS(event_categories),
               [PB_TrackEvent_source_location_iid] = IDS(source_locations),
               [PB_TrackEvent_correlation_id_str_iid] = IDS(correlation_id_str),
               [PB_TrackEvent_callstack_iid] = IDS(callstacks),
               [PB_TrackEvent_debug_annotations] = HOLDS(ANNOTATION),
               [PB_TrackEvent_legacy_event] = HOLDS(LEGACY_EVENT),
               [PB_TrackEvent_task_execution] = HOLDS(TASK),
               [PB_TrackEvent_name] = HOLDS(WITHOUT_IDS),
               [PB_TrackEvent_categories] = HOLDS(WITHOUT_IDS)},
    [LEGACY_EVENT] = {[PB_TrackEvent_LegacyEvent_name_iid] = IDS(event_names)},
    [ANNOTATION] = {[PB_DebugAnnotation_name_iid] = IDS(debug_annotation_names),
                    [PB_DebugAnnotation_string_value_iid] = IDS(debug_annotation_string_values),
                    [PB_DebugAnnotation_proto_type_name_iid] = IDS(debug_annotation_value_type_names),
                    [PB_DebugAnnotation_proto_value] = HOLDS(UNKNOWN),
                    [PB_DebugAnnotation_dict_entries] = HOLDS(ANNOTATION),
                    [PB_DebugAnnotation_array_values] = HOLDS(ANNOTATION)},
    [TASK] = {[PB_TaskExecution_posted_from_iid] = IDS(source_locations)},
    [PERF_SAMPLE] = {[PB_PerfSample_callstack_iid] = IDS(callstacks)},
    [STACK_SAMPLES] = {[PB_StreamingProfilePacket_callstack_iid] = IDS(callstacks)},
    [HEAP_PROFILE] = {[PB_ProfilePacket_process_dumps] = HOLDS(HEAP_DUMP),
                      [PB_ProfilePacket_callstacks] = HOLDS(CALLSTACK),
                      [PB_ProfilePacket_frames] = HOLDS(FRAME),
                      [PB_ProfilePacket_mappings] = HOLDS(MAPPING)},
    [HEAP_DUMP] = {[PB_ProfilePacket_ProcessHeapSamples_samples] = HOLDS(HEAP_SAMPLE)},
    [HEAP_SAMPLE] = {[PB_ProfilePacket_HeapSample_callstack_id] = IDS(callstacks)},
    [CALLSTACK] = {[PB_Callstack_frame_ids] = IDS(frames)},
    [FRAME] = {[PB_Frame_function_name_id] = IDS(function_names),
               [PB_Frame_mapping_id] = IDS(mappings),
               [PB_Frame_source_path_iid] = IDS(source_paths)},
    [MAPPING] = {[PB_Mapping_build_id] = IDS(build_ids), [PB_Mapping_path_string_ids] = IDS(mapping_paths)},
    [CODE_ADDRESS] = {[PB_UnsymbolizedSourceLocation_mapping_id] = IDS(mappings)},
};

// The entries of the tables whose use we can follow. Any other table is written whole.
static const uint8_t ENTRY_KINDS[TRACKS] = {
    [PB_InternedData_event_categories] = WITHOUT_IDS,
    [PB_InternedData_event_names] = WITHOUT_IDS,
    [PB_InternedData_debug_annotation_names] = WITHOUT_IDS,
    [PB_InternedData_debug_annotation_string_values] = WITHOUT_IDS,
    [PB_InternedData_debug_annotation_value_type_names] = WITHOUT_IDS,
    [PB_InternedData_source_locations] = WITHOUT_IDS,
    [PB_InternedData_log_message_body] = WITHOUT_IDS,
    [PB_InternedData_histogram_names] = WITHOUT_IDS,
    [PB_InternedData_correlation_id_str] = WITHOUT_IDS,
    [PB_InternedData_kernel_symbols] = WITHOUT_IDS,
    [PB_InternedData_packet_context] = WITHOUT_IDS,
    [PB_InternedData_function_names] = WITHOUT_IDS,
    [PB_InternedData_build_ids] = WITHOUT_IDS,
    [PB_InternedData_mapping_paths] = WITHOUT_IDS,
    [PB_InternedData_source_paths] = WITHOUT_IDS,
    [PB_InternedData_callstacks] = CALLSTACK,
    [PB_InternedData_frames] = FRAME,
    [PB_InternedData_mappings] = MAPPING,
    [PB_InternedData_unsymbolized_source_locations] = CODE_ADDRESS,
};

typedef struct {
  uint32_t table, epoch;
  tc_str bytes;
} entry;

typedef struct tc_generation_tables {
  tc_buf interned_data;
  // Most generations of a long trace pass unused, so the rest is made at the first use.
  bool is_indexed;
  TC_VEC(entry) entries;
  tc_map by_iid;
  // A bit for each table that `by_iid` has.
  uint64_t followed_tables;
  // Entries that go with any use: those of other tables, and those with the id 0, which an absent field stands for.
  TC_VEC(uint32_t) always;
  uint32_t epoch;
  // Entries whose own ids are still to be followed.
  TC_VEC(uint32_t) pending;
} generation_tables;

uint32_t tc_generations_add(tc_generations *generations, uint32_t sequence_id) {
  tc_generation fresh = {INT64_MAX, INT64_MIN, sequence_id, .holds = 1};
  return TC_VEC_PUSH(generations->ctx, &generations->all, fresh) ? generations->all.count : 0;
}

void tc_generations_load(tc_generations *generations, uint32_t number, tc_str interned_data) {
  tc_generation *generation = tc_generations_get(generations, number);
  if (!generation->tables) generation->tables = TC_NEW(generations->ctx, generation_tables);
  if (!generation->tables) return;
  generation->tables->interned_data.ctx = generations->ctx;
  tc_buf_put(&generation->tables->interned_data, interned_data);
}

void tc_generations_release(tc_generations *generations, uint32_t number) {
  tc_ctx *ctx = generations->ctx;
  tc_generation *generation = tc_generations_get(generations, number);
  generation_tables *tables = generation->tables;
  if (--generation->holds || !tables) return;
  tc_buf_free(&tables->interned_data);
  tc_map_free(ctx, &tables->by_iid);
  void *blocks[] = {tables->entries.items, tables->always.items, tables->pending.items, tables};
  for (size_t index = 0; index < TC_COUNT_OF(blocks); index++) tc_free(ctx, blocks[index]);
  generation->tables = NULL;
}

static message_kind kind_of_entries(uint32_t table) {
  return table < TC_COUNT_OF(ENTRY_KINDS) && ENTRY_KINDS[table] ? ENTRY_KINDS[table] : UNKNOWN;
}

static void index_entries(tc_ctx *ctx, generation_tables *tables) {
  tables->is_indexed = true;
  TC_EACH_FIELD(field, tc_buf_view(&tables->interned_data)) {
    uint64_t iid = tc_find_field(field.bytes, PB_InternedString_iid).value;
    bool is_followed = kind_of_entries(field.number) != UNKNOWN;
    // The first entry for an id stays.
    if (is_followed && tc_map_get(&tables->by_iid, iid, field.number)) continue;
    if (!TC_VEC_PUSH(ctx, &tables->entries, (entry){field.number, 0, field.bytes})) return;
    if (!is_followed || !iid) TC_VEC_PUSH(ctx, &tables->always, tables->entries.count);
    if (!is_followed) continue;
    tc_map_set(ctx, &tables->by_iid, iid, field.number, tables->entries.count);
    tables->followed_tables |= TC_FIELD_BIT(field.number);
  }
}

typedef struct {
  tc_ctx *ctx;
  const tc_references *references;
  // NULL if there are none.
  generation_tables *tables;
} walk;

static void need_entry(const walk *at, uint32_t number) {
  if (!number || at->tables->entries.items[number - 1].epoch == at->references->epoch) return;
  entry *needed = &at->tables->entries.items[number - 1];
  needed->epoch = at->references->epoch;
  tc_put_bytes_field(at->references->interned_data, needed->table, needed->bytes);
  TC_VEC_PUSH(at->ctx, &at->tables->pending, number);
}

static void need_id(const walk *at, uint32_t table, uint64_t id) {
  if (table == TRACKS) {
    TC_VEC_PUSH(at->ctx, at->references->tracks, id);
  } else if (at->tables) {
    need_entry(at, tc_map_get(&at->tables->by_iid, id, table));
  }
}

static void follow_bundle(const walk *at, tc_str bytes) {
  tc_cursor events = tc_cursor_over(bytes);
  for (tc_bundle_event event; tc_bundle_next_event(&events, &event);) {
    uint32_t symbol_field = tc_symbol_field_of(event.payload.number);
    if (symbol_field)
      need_id(at, PB_InternedData_kernel_symbols, tc_find_field(event.payload.bytes, symbol_field).value);
  }
}

static void follow(const walk *at, message_kind kind, tc_str message, unsigned depth) {
  bool only_has_iids = kind == UNKNOWN || kind == BUNDLE;
  if (kind == WITHOUT_IDS || depth > TC_MAX_NESTING || (only_has_iids && !at->tables)) return;
  if (kind == BUNDLE) {
    follow_bundle(at, message);
    return;
  }
  bool may_hold_unknown = kind == UNKNOWN || kind == PACKET || kind == EVENT;
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    field_rule rule = field.number <= MAX_LISTED_FIELD ? RULES[kind][field.number] : (field_rule){0};
    if (rule.table) {
      tc_values ids = tc_values_of(&field, TC_WIRE_VARINT);
      for (uint64_t id; tc_values_next(&ids, &id);) need_id(at, rule.table, id);
    } else if (field.type == TC_WIRE_BYTES && (rule.message || may_hold_unknown)) {
      follow(at, rule.message ? rule.message : UNKNOWN, field.bytes, depth + 1);
    } else if (kind == UNKNOWN && field.type == TC_WIRE_VARINT) {
      for (uint64_t tables = at->tables->followed_tables; tables; tables &= tables - 1) {
        need_id(at, (uint32_t)__builtin_ctzll(tables), field.value);
      }
    }
  }
}

void tc_generations_gather(tc_generations *generations, const tc_references *references, tc_str packet) {
  uint32_t number = references->generation;
  generation_tables *tables = number ? tc_generations_get(generations, number)->tables : NULL;
  walk at = {generations->ctx, references, tables};
  if (tables && !tables->is_indexed) index_entries(at.ctx, tables);
  if (tables && tables->epoch != references->epoch) {
    tables->epoch = references->epoch;
    for (uint32_t index = 0; index < tables->always.count; index++) need_entry(&at, tables->always.items[index]);
  }
  follow(&at, PACKET, packet, 0);
  while (tables && tables->pending.count) {
    const entry *written = &tables->entries.items[tables->pending.items[--tables->pending.count] - 1];
    follow(&at, kind_of_entries(written->table), written->bytes, 0);
  }
}
