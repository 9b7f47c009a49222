// Compiled for size.
// All payloads but track events and bundles, as items. A kind that the table lacks goes by its packet's time.
#include "input/perfetto/data/frames.h"
#include "packets/cut/divider.h"
#include "packets/cut/moving.h"

static const tc_anomaly NO_TIME = {"cut_packet_without_time", "packets whose time is in no known clock, left out"};
static const tc_anomaly UNCUT_TEXT = {"cut_embedded_text",
                                      "packets of embedded JSON or ftrace text, copied without being cut", TC_CAVEAT};
static const tc_anomaly RESTARTED_SUM = {
    "cut_sum_restarted", "packets of running totals before the cut, so those totals start again from 0", TC_CAVEAT};

typedef enum {
  // A list of entries, or the payload as a whole, each at its time.
  EVENTS,
  // The same, and each holds until the next with the same ids.
  VALUES,
  // The same, but each field of an entry is a value of its own.
  VALUE_FIELDS,
  // Events that each add to the one before.
  SUMS,
  // Every piece gets it.
  CONSTANT,
  // Every piece gets the last one with the same ids.
  LAST,
  LEFT_OUT,
} treatment;

// Field numbers, 0 for what a kind lacks.
typedef struct {
  uint16_t kind;
  uint8_t treatment;
  // Of the payload: what describes the entries, once for the whole trace, and the entries.
  uint8_t descriptor, list;
  // Of an entry.
  uint8_t ids[2], pid, tid, time;
} rule;

#define KIND(name) PB_TracePacket_##name
static const rule RULES[] = {
    {KIND(android_log), EVENTS, .list = PB_AndroidLogPacket_events, .pid = PB_AndroidLogPacket_LogEvent_pid,
     .tid = PB_AndroidLogPacket_LogEvent_tid, .time = PB_AndroidLogPacket_LogEvent_timestamp},
    {KIND(perf_sample), EVENTS, .pid = PB_PerfSample_pid, .tid = PB_PerfSample_tid},
    {KIND(smaps_packet), EVENTS, .pid = PB_SmapsPacket_pid},
    {KIND(process_stats), VALUE_FIELDS, .list = PB_ProcessStats_processes, .ids = {PB_ProcessStats_Process_pid},
     .pid = PB_ProcessStats_Process_pid},
    {KIND(sys_stats), VALUE_FIELDS},
    {KIND(battery), VALUE_FIELDS, .ids = {PB_BatteryCounters_name}},
    {KIND(power_rails), VALUES, PB_PowerRails_rail_descriptor, PB_PowerRails_energy_data,
     .ids = {PB_PowerRails_EnergyData_index}, .time = PB_PowerRails_EnergyData_timestamp_ms},
    {KIND(gpu_counter_event), VALUES, PB_GpuCounterEvent_counter_descriptor, PB_GpuCounterEvent_counters,
     .ids = {PB_GpuCounterEvent_GpuCounter_counter_id}},
    {KIND(entity_state_residency), VALUES, PB_EntityStateResidency_power_entity_state,
     PB_EntityStateResidency_residency,
     .ids = {PB_EntityStateResidency_StateResidency_entity_index, PB_EntityStateResidency_StateResidency_state_index}},
    {KIND(android_energy_estimation_breakdown), VALUES, PB_AndroidEnergyEstimationBreakdown_energy_consumer_descriptor,
     .ids = {PB_AndroidEnergyEstimationBreakdown_energy_consumer_id}},
    {KIND(android_system_property), VALUES, .list = PB_AndroidSystemProperty_values,
     .ids = {PB_AndroidSystemProperty_PropertyValue_name}},
    {KIND(gpu_mem_total_event), VALUES, .ids = {PB_GpuMemTotalEvent_gpu_id, PB_GpuMemTotalEvent_pid},
     .pid = PB_GpuMemTotalEvent_pid},
    {KIND(initial_display_state), VALUES},
    {KIND(generic_kernel_cpu_freq_event), VALUES, .ids = {PB_GenericKernelCpuFrequencyEvent_cpu}},
    {KIND(generic_kernel_task_state_event), VALUES, .ids = {PB_GenericKernelTaskStateEvent_tid},
     .tid = PB_GenericKernelTaskStateEvent_tid},
    {KIND(generic_kernel_task_rename_event), VALUES, .ids = {PB_GenericKernelTaskRenameEvent_tid}},
    {KIND(generic_gpu_frequency_event), VALUES, .ids = {PB_GenericGpuFrequencyEvent_gpu_id}},
    {KIND(kernel_wakelock_data), SUMS, PB_KernelWakelockData_wakelock},
    {KIND(cpu_per_uid_data), SUMS},
    {KIND(trace_stats), LAST},
    {KIND(ftrace_stats), LAST, .ids = {PB_FtraceStats_phase}},
    {KIND(android_aflags), CONSTANT},
    {KIND(android_game_intervention_list), CONSTANT},
    {KIND(art_process_metadata), CONSTANT},
    {KIND(chrome_benchmark_metadata), CONSTANT},
    {KIND(chrome_events), CONSTANT},
    {KIND(chrome_metadata), CONSTANT},
    {KIND(cpu_info), CONSTANT},
    {KIND(deobfuscation_mapping), CONSTANT},
    {KIND(extension_descriptor), CONSTANT},
    {KIND(generic_kernel_process_tree), CONSTANT},
    {KIND(gpu_info), CONSTANT},
    {KIND(inode_file_map), CONSTANT},
    {KIND(interrupt_info), CONSTANT},
    {KIND(module_symbols), CONSTANT},
    {KIND(packages_list), CONSTANT},
    {KIND(pixel_modem_token_database), CONSTANT},
    {KIND(process_descriptor), CONSTANT},
    {KIND(protolog_viewer_config), CONSTANT},
    {KIND(shell_handler_mappings), CONSTANT},
    {KIND(system_info), CONSTANT},
    {KIND(trace_attributes), CONSTANT},
    {KIND(trace_config), CONSTANT},
    {KIND(trace_provenance), CONSTANT},
    {KIND(track_event_range_of_interest), CONSTANT},
    {KIND(translation_table), CONSTANT},
    {KIND(ui_state), CONSTANT},
    {KIND(user_list), CONSTANT},
    // The first marks places in the original file, and the divider has read the second.
    {KIND(synchronization_marker), LEFT_OUT},
    {KIND(trace_packet_defaults), LEFT_OUT},
};

// Readers need the snapshot that names the trace's clock before any other packet.
enum { RANK_OF_SNAPSHOTS = -1, RANK_OF_OTHERS = 0 };

static void add_constant(tc_divider *self, uint32_t kind, int64_t ts_ns, tc_str bytes) {
  tc_item item = tc_payload_item(kind, ts_ns, bytes);
  item.flags = TC_ITEM_IS_ASIDE;
  tc_divider_add_constant(self, &item, kind == KIND(clock_snapshot) ? RANK_OF_SNAPSHOTS : RANK_OF_OTHERS);
}

// What names no process goes with the idle one, as it does in other formats.
static void give_owner(tc_divider *self, tc_item *item, uint64_t pid, uint64_t tid) {
  const tc_outline *outline = self->outline;
  if (tid) item->thread = tc_id_index_find(&outline->threads, (int32_t)tid, item->ts_ns);
  item->process = tid && !pid ? tc_outline_process_of(outline, item->thread)
                              : tc_id_index_find(&outline->processes, (int32_t)pid, item->ts_ns);
  if (!tc_selects_process(self->selection, item->process) || !tc_selects_category(self->selection, TC_STR(""))) {
    item->flags |= TC_ITEM_IS_UNSELECTED;
  }
}

static void add_event(tc_divider *self, tc_item item, uint64_t pid) {
  give_owner(self, &item, pid, 0);
  tc_divider_add(self, &item);
}

// ---- Kinds that follow a rule

static uint64_t number_in(tc_str message, uint32_t field) { return field ? tc_find_field(message, field).value : 0; }

static uint64_t key_of(const tc_divider *self, const rule *how, uint64_t key, tc_str entry) {
  for (size_t index = 0; index < TC_COUNT_OF(how->ids) && how->ids[index]; index++) {
    tc_field id = tc_find_field(entry, how->ids[index]);
    key = tc_key_add(key, id.value ^ tc_str_hash(id.bytes, self->ctx->host.hash_seed));
  }
  return key;
}

static int64_t time_of(tc_divider *self, const rule *how, tc_str entry, int64_t packet_ns) {
  uint64_t given = number_in(entry, how->time);
  if (!given) return packet_ns;
  if (how->kind == KIND(power_rails)) return tc_wrapping_mul((int64_t)given, 1000000);
  return tc_divider_time(self, PB_BuiltinClock_BUILTIN_CLOCK_REALTIME, (int64_t)given);
}

// `shared` is the fields of the payload that go with each of its entries.
static void add_value(tc_divider *self, const rule *how, tc_item item, tc_str shared, tc_str entry, uint64_t fields) {
  item.role = TC_ROLE_VALUE;
  item.flags |= TC_ITEM_IS_ONLY_STATE;
  if (!tc_divider_wants(self, &item)) return;
  item.key = key_of(self, how, tc_str_hash(shared, tc_divider_key(self, how->kind, fields)), entry);
  self->part.size = 0;
  tc_buf_put(&self->part, shared);
  tc_nested nested = how->list ? tc_put_open(&self->part, how->list) : (tc_nested){0};
  // Without a time of its own, it takes that of the packet that it is written in.
  tc_put_fields_except(&self->part, entry,
                       ~(fields | TC_FIELD_BIT(how->ids[0])) | (how->time ? TC_FIELD_BIT(how->time) : 0));
  if (how->list) tc_put_close(&self->part, nested);
  item.bytes = tc_buf_view(&self->part);
  tc_divider_add(self, &item);
}

static void add_values(tc_divider *self, const rule *how, const tc_item *item, tc_str shared, tc_str entry) {
  if (how->treatment == VALUES) add_value(self, how, *item, shared, entry, UINT64_MAX);
  if (how->treatment != VALUE_FIELDS) return;
  uint64_t seen = TC_FIELD_BIT(how->ids[0]);
  TC_EACH_FIELD(field, entry) {
    if (field.number >= 64 || (seen & TC_FIELD_BIT(field.number))) continue;
    seen |= TC_FIELD_BIT(field.number);
    add_value(self, how, *item, shared, entry, TC_FIELD_BIT(field.number));
  }
}

static tc_item item_of_entry(tc_divider *self, const rule *how, tc_str entry, int64_t packet_ns) {
  tc_item item = tc_payload_item(how->kind, time_of(self, how, entry, packet_ns), entry);
  give_owner(self, &item, number_in(entry, how->pid), number_in(entry, how->tid));
  return item;
}

// Entries that follow each other with one time and thread stay together.
static void divide_list(tc_divider *self, const rule *how, tc_str payload, int64_t packet_ns) {
  tc_buf shared = tc_buf_make(self->ctx), *run = &self->payload;
  // The end of a round of polling is a time of the packet too.
  uint64_t own_time = how->kind == KIND(process_stats) ? TC_FIELD_BIT(PB_ProcessStats_collection_end_timestamp) : 0;
  tc_put_fields_except(&shared, payload, TC_FIELD_BIT(how->list) | own_time);
  tc_item together = {0};
  run->size = 0;
  TC_EACH_FIELD(entry, payload) {
    if (entry.number != how->list) continue;
    tc_item item = item_of_entry(self, how, entry.bytes, packet_ns);
    if (item.flags & TC_ITEM_IS_UNSELECTED) continue;
    if (run->size && (item.ts_ns != together.ts_ns || item.thread != together.thread)) {
      tc_divider_add(self, &together);
      run->size = 0;
    }
    if (!run->size) {
      together = item;
      tc_put_fields_except(run, tc_buf_view(&shared), 0);
      if (own_time) tc_put_fields_among(run, payload, own_time);
    }
    tc_put_field(run, &entry);
    together.bytes = tc_buf_view(run);
    add_values(self, how, &item, tc_buf_view(&shared), entry.bytes);
  }
  if (run->size) tc_divider_add(self, &together);
  tc_buf_free(&shared);
}

static void divide_by_rule(tc_divider *self, const rule *how, tc_str payload, int64_t ts_ns) {
  tc_buf rest = tc_buf_make(self->ctx);
  if (how->descriptor && tc_find_field(payload, how->descriptor).number) {
    tc_put_fields_except(&rest, payload, how->list ? TC_FIELD_BIT(how->list) : ~TC_FIELD_BIT(how->descriptor));
    // Its entries may have earlier times than the packet.
    add_constant(self, how->kind, 0, tc_buf_view(&rest));
    rest.size = 0;
    tc_put_fields_except(&rest, payload, TC_FIELD_BIT(how->descriptor));
    payload = tc_buf_view(&rest);
  }
  if (how->list) {
    divide_list(self, how, payload, ts_ns);
  } else if (payload.size || !how->descriptor) {
    tc_item item = item_of_entry(self, how, payload, ts_ns);
    if (how->treatment == SUMS && ts_ns < self->selection->from_ns) tc_count(self->ctx, &RESTARTED_SUM);
    add_values(self, how, &item, TC_STR(""), payload);
    tc_divider_add(self, &item);
  }
  tc_buf_free(&rest);
}

// ---- Kinds with ways of their own

// Each set of clocks has its first snapshot in every piece, and the one that holds at the piece's start.
static void divide_snapshot(tc_divider *self, tc_str snapshot) {
  tc_buf *kept = &self->payload;
  kept->size = 0;
  uint64_t key = tc_divider_key(self, KIND(clock_snapshot), 0), clock_count = 0;
  int64_t ts_ns = -1;
  TC_EACH_FIELD(field, snapshot) {
    if (field.number == PB_ClockSnapshot_clocks) {
      uint64_t id = tc_find_field(field.bytes, PB_ClockSnapshot_Clock_clock_id).value;
      if (id >= TC_FIRST_PRIVATE_CLOCK && id <= TC_LAST_PRIVATE_CLOCK) continue;
      int64_t reading = (int64_t)tc_find_field(field.bytes, PB_ClockSnapshot_Clock_timestamp).value;
      if (ts_ns < 0 && id < TC_FIRST_PRIVATE_CLOCK) ts_ns = tc_divider_time(self, (uint32_t)id, reading);
      key = tc_key_add(key, id);
      clock_count++;
    }
    tc_put_field(kept, &field);
  }
  bool is_first = !tc_map_get(&self->seen_constants, key, 0);
  if (clock_count < 2 && !tc_find_field(snapshot, PB_ClockSnapshot_primary_trace_clock).number) return;
  if (is_first || ts_ns < 0) {
    tc_map_set(self->ctx, &self->seen_constants, key, 0, true);
    add_constant(self, KIND(clock_snapshot), 0, tc_buf_view(kept));
    return;
  }
  tc_item item = tc_payload_item(KIND(clock_snapshot), ts_ns, tc_buf_view(kept));
  item.role = TC_ROLE_VALUE;
  item.key = key;
  item.flags = TC_ITEM_IS_ASIDE;
  tc_divider_add(self, &item);
}

// Flushes tell a reader that all earlier events have come, which is not so in a piece.
static void divide_service_event(tc_divider *self, tc_str event, int64_t ts_ns) {
  bool is_flush = tc_find_field(event, PB_TracingServiceEvent_all_data_sources_flushed).number ||
                  tc_find_field(event, PB_TracingServiceEvent_read_tracing_buffers_completed).number ||
                  tc_find_field(event, PB_TracingServiceEvent_flush_started).number;
  if (!is_flush) add_constant(self, KIND(service_event), ts_ns, event);
}

// Each piece gets a tree of its own, from the outline. That lacks only the ids inside pid namespaces.
static void divide_process_tree(tc_divider *self, tc_str tree) {
  self->payload.size = 0;
  TC_EACH_FIELD(entry, tree) {
    uint32_t inner_ids =
        entry.number == PB_ProcessTree_processes ? PB_ProcessTree_Process_nspid : PB_ProcessTree_Thread_nstid;
    if (tc_find_field(entry.bytes, inner_ids).number) tc_put_field(&self->payload, &entry);
  }
  if (self->payload.size) add_constant(self, KIND(process_tree), 0, tc_buf_view(&self->payload));
}

static void divide_frame(tc_divider *self, tc_str event, int64_t ts_ns) {
  TC_EACH_FIELD(part, event) {
    bool is_end = part.number == PB_FrameTimelineEvent_frame_end;
    tc_item item = tc_payload_item(KIND(frame_timeline_event), ts_ns, event);
    item.role = is_end ? TC_ROLE_END : TC_ROLE_BEGIN;
    item.key = tc_divider_key(self, item.kind, tc_find_field(part.bytes, PB_FrameTimelineEvent_FrameEnd_cookie).value);
    add_event(self, item, tc_frame_pid(&part).value);
    return;
  }
}

void tc_put_frame_end(tc_buf *out, const tc_item *begin) {
  tc_nested end = tc_put_open(out, PB_FrameTimelineEvent_frame_end);
  // Every kind of start has its cookie under the number that an end has.
  TC_EACH_FIELD(start, begin->bytes)
    tc_put_fields_among(out, start.bytes, TC_FIELD_BIT(PB_FrameTimelineEvent_FrameEnd_cookie));
  tc_put_close(out, end);
}

// Readers draw a phase from a buffer's latch to its present, and a layer's frame from each present to the next.
static void divide_buffer_event(tc_divider *self, tc_str event, int64_t ts_ns) {
  tc_str buffer = tc_find_field(event, PB_GraphicsFrameEvent_buffer_event).bytes;
  uint64_t type = tc_find_field(buffer, PB_GraphicsFrameEvent_BufferEvent_type).value;
  tc_item item = tc_payload_item(KIND(graphics_frame_event), ts_ns, event);
  if (type == PB_GraphicsFrameEvent_BufferEventType_LATCH ||
      type == PB_GraphicsFrameEvent_BufferEventType_PRESENT_FENCE) {
    uint64_t id = tc_find_field(buffer, PB_GraphicsFrameEvent_BufferEvent_buffer_id).value;
    tc_str layer = tc_find_field(buffer, PB_GraphicsFrameEvent_BufferEvent_layer_name).bytes;
    item.role = TC_ROLE_VALUE;
    item.key = tc_str_hash(layer, tc_divider_key(self, item.kind, id));
  }
  add_event(self, item, 0);
}

static void divide_atoms(tc_divider *self, tc_str atoms, int64_t packet_ns) {
  tc_cursor rest = tc_cursor_over(atoms);
  tc_values times = {0};
  TC_EACH_FIELD(atom, atoms) {
    if (atom.number != PB_StatsdAtom_atom) continue;
    uint64_t ts_ns = (uint64_t)packet_ns;
    for (tc_field field; !tc_values_next(&times, &ts_ns) && tc_cursor_next_cold(&rest, &field);) {
      if (field.number == PB_StatsdAtom_timestamp_nanos) times = tc_values_of(&field, TC_WIRE_VARINT);
    }
    self->payload.size = 0;
    tc_put_field(&self->payload, &atom);
    tc_put_varint_field(&self->payload, PB_StatsdAtom_timestamp_nanos, ts_ns);
    add_event(self, tc_payload_item(KIND(statsd_atom), (int64_t)ts_ns, tc_buf_view(&self->payload)), 0);
  }
}

static uint32_t duration_field_of(uint32_t kind) {
  return kind == KIND(network_packet_bundle) ? PB_NetworkPacketBundle_total_duration : PB_GpuRenderStageEvent_duration;
}

static void divide_lasting(tc_divider *self, const tc_payload *payload, int64_t ts_ns) {
  uint64_t duration_ns = tc_find_field(payload->bytes, duration_field_of(payload->number)).value;
  if (payload->number == KIND(network_packet_bundle)) {
    tc_cursor offsets = tc_cursor_over(tc_find_field(payload->bytes, PB_NetworkPacketBundle_packet_timestamps).bytes);
    for (uint64_t offset_ns; tc_cursor_varint(&offsets, &offset_ns);) duration_ns = TC_MAX(duration_ns, offset_ns);
  } else if (tc_find_field(payload->bytes, PB_GpuRenderStageEvent_specifications).number) {
    self->payload.size = 0;
    tc_put_fields_among(&self->payload, payload->bytes, TC_FIELD_BIT(PB_GpuRenderStageEvent_specifications));
    add_constant(self, payload->number, 0, tc_buf_view(&self->payload));
  }
  tc_item item = tc_payload_item(payload->number, ts_ns, payload->bytes);
  item.role = TC_ROLE_LASTING;
  item.key = (uint64_t)ts_ns + TC_MIN(duration_ns, (uint64_t)INT64_MAX - (uint64_t)ts_ns);
  add_event(self, item, 0);
}

static void put_network_column(tc_buf *out, const tc_item *item, uint32_t column, int64_t start_ns, int64_t end_ns) {
  tc_cursor offsets = tc_cursor_over(tc_find_field(item->bytes, PB_NetworkPacketBundle_packet_timestamps).bytes);
  tc_cursor values = tc_cursor_over(tc_find_field(item->bytes, column).bytes);
  uint64_t first = (uint64_t)(start_ns - item->ts_ns), last = (uint64_t)(end_ns - item->ts_ns);
  tc_nested list = tc_put_open(out, column);
  for (uint64_t offset, value; tc_cursor_varint(&offsets, &offset) && tc_cursor_varint(&values, &value);) {
    if (offset < first || offset > last) continue;
    tc_put_varint(out, column == PB_NetworkPacketBundle_packet_timestamps ? offset - first : value);
  }
  tc_put_close(out, list);
}

void tc_put_clipped_payload(tc_buf *out, const tc_item *item, int64_t start_ns, int64_t end_ns) {
  uint32_t duration_field = duration_field_of(item->kind);
  if (tc_find_field(item->bytes, duration_field).number) {
    tc_put_fields_except(out, item->bytes, TC_FIELD_BIT(duration_field));
    tc_put_varint_field(out, duration_field, (uint64_t)(end_ns - start_ns));
    return;
  }
  tc_put_fields_except(
      out, item->bytes,
      TC_FIELD_BIT(PB_NetworkPacketBundle_packet_timestamps) | TC_FIELD_BIT(PB_NetworkPacketBundle_packet_lengths));
  put_network_column(out, item, PB_NetworkPacketBundle_packet_timestamps, start_ns, end_ns);
  put_network_column(out, item, PB_NetworkPacketBundle_packet_lengths, start_ns, end_ns);
}

static void divide_heap_graph(tc_divider *self, tc_str graph, int64_t ts_ns) {
  tc_divided_sequence *state = self->state;
  if (!state->has_whole_time || !tc_find_field(graph, PB_HeapGraph_index).value) state->whole_ns = ts_ns;
  state->has_whole_time = tc_find_field(graph, PB_HeapGraph_continued).value;
  add_event(self, tc_payload_item(KIND(heap_graph), state->whole_ns, graph),
            tc_find_field(graph, PB_HeapGraph_pid).value);
}

// The time of a dump is that of its first process. The writer numbers the packets again, since a gap would mean a loss.
static void divide_heap_dump(tc_divider *self, tc_str packet, int64_t packet_ns) {
  tc_divided_sequence *state = self->state;
  tc_nested waiting = tc_put_open(&state->waiting, KIND(profile_packet));
  TC_EACH_FIELD(field, packet) {
    if (field.number == PB_ProfilePacket_process_dumps) {
      int64_t own_ns = (int64_t)tc_find_field(field.bytes, PB_ProfilePacket_ProcessHeapSamples_timestamp).value;
      int64_t ts_ns = tc_divider_time(self, PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC_COARSE, own_ns);
      if (!state->has_whole_time) state->whole_ns = ts_ns < 0 ? own_ns : ts_ns;
      state->has_whole_time = true;
      tc_item dump = tc_payload_item(KIND(profile_packet), state->whole_ns, field.bytes);
      give_owner(self, &dump, tc_find_field(field.bytes, PB_ProfilePacket_ProcessHeapSamples_pid).value, 0);
      if (dump.flags & TC_ITEM_IS_UNSELECTED) continue;
    }
    if (field.number != PB_ProfilePacket_index) tc_put_field(&state->waiting, &field);
  }
  tc_put_close(&state->waiting, waiting);
  bool is_continued = tc_find_field(packet, PB_ProfilePacket_continued).value;
  if (is_continued && !state->has_whole_time) return;
  TC_EACH_FIELD(field, tc_buf_view(&state->waiting)) {
    tc_item item = tc_payload_item(field.number, state->has_whole_time ? state->whole_ns : packet_ns, field.bytes);
    if (!tc_find_field(field.bytes, PB_ProfilePacket_process_dumps).number) item.flags |= TC_ITEM_HAS_ONLY_TABLES;
    if (tc_selects_category(self->selection, TC_STR(""))) tc_divider_add(self, &item);
  }
  tc_buf_free(&state->waiting);
  state->has_whole_time = is_continued;
}

static bool has_embedded_text(tc_str chrome_events) {
  return tc_find_field(chrome_events, PB_ChromeEventBundle_legacy_json_trace).number ||
         tc_find_field(chrome_events, PB_ChromeEventBundle_legacy_ftrace_output).number;
}

static void divide_other(tc_divider *self, const tc_payload *payload, int64_t ts_ns) {
  const rule *how = RULES;
  while (how < RULES + TC_COUNT_OF(RULES) && how->kind != payload->number) how++;
  tc_item item = tc_payload_item(payload->number, ts_ns, payload->bytes);
  if (how == RULES + TC_COUNT_OF(RULES)) {
    if (!self->packet->has_timestamp) tc_divider_add_constant(self, &item, RANK_OF_OTHERS);
    if (self->packet->has_timestamp) add_event(self, item, 0);
    if (ts_ns < 0) tc_count(self->ctx, &NO_TIME);
  } else if (how->treatment == CONSTANT) {
    if (how->kind == KIND(chrome_events) && has_embedded_text(payload->bytes)) tc_count(self->ctx, &UNCUT_TEXT);
    add_constant(self, how->kind, ts_ns, payload->bytes);
  } else if (how->treatment == LAST) {
    item.ts_ns = 0;
    item.role = TC_ROLE_VALUE;
    item.flags = TC_ITEM_IS_ASIDE;
    item.key = key_of(self, how, tc_divider_key(self, how->kind, 0), payload->bytes);
    tc_held_items_set(&self->held, &item);
  } else if (how->treatment != LEFT_OUT) {
    if (ts_ns < 0) tc_count(self->ctx, &NO_TIME);
    divide_by_rule(self, how, payload->bytes, ts_ns);
  }
}

void tc_divide_payload(tc_divider *self, const tc_payload *payload, int64_t ts_ns) {
  tc_str bytes = payload->bytes;
  switch (payload->number) {
    case KIND(clock_snapshot): divide_snapshot(self, bytes); break;
    case KIND(service_event): divide_service_event(self, bytes, ts_ns); break;
    case KIND(process_tree): divide_process_tree(self, bytes); break;
    case KIND(trace_uuid): self->original_uuid = tc_str_hash(bytes, 0); break;
    case KIND(frame_timeline_event): divide_frame(self, bytes, ts_ns); break;
    case KIND(graphics_frame_event): divide_buffer_event(self, bytes, ts_ns); break;
    case KIND(statsd_atom): divide_atoms(self, bytes, ts_ns); break;
    case KIND(gpu_render_stage_event):
    case KIND(network_packet_bundle): divide_lasting(self, payload, ts_ns); break;
    case KIND(heap_graph): divide_heap_graph(self, bytes, ts_ns); break;
    case KIND(profile_packet): divide_heap_dump(self, bytes, ts_ns); break;
    default: divide_other(self, payload, ts_ns);
  }
}
