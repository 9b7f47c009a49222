#include "input/perfetto/kinds.h"

#include "fields.h"
#include "input/kernel/decoder.h"
#include "input/perfetto/data/data.h"
#include "input/perfetto/embedded_text.h"
#include "input/perfetto/timed.h"
#include "input/track_event/decoder.h"

static void track_event(const tc_payload_context *at) {
  tc_event_decode(at->events, at->sequence, at->packet, at->payload, at->time);
}

static void bundle(const tc_payload_context *at) {
  tc_ftrace_decode_bundle(at->ftrace, at->sequence, at->payload->bytes);
}
static void ftrace_stats(const tc_payload_context *at) { tc_ftrace_decode_stats(at->ftrace, at->payload->bytes); }
static void embedded_text(const tc_payload_context *at) { tc_embedded_text_decode(at->text, at->payload->bytes); }

enum { EVENTS = TC_OUTPUT_JSON | TC_OUTPUT_SQL, STACKS = TC_OUTPUT_PPROF | TC_OUTPUT_SQL };

static const char PLUMBING[] = "says how to read other packets";
static const char NAMES[] = "names or describes threads, processes or tracks";
static const char SYMBOLS[] = "gives names for what other packets hold";
static const char RECORDING[] = "says how the trace was recorded";
static const char DEVICE[] = "describes the device and what is installed on it";

// Each row ends with the functions of a tc_packet_kind, in their order.
#define CONVERTED(X, kind, to, ...) X(kind, .outputs = (to), .reason = NULL, __VA_ARGS__)
#define NO_EVENTS(X, kind, ...) X(kind, __VA_ARGS__)
#define NOT_CONVERTED(X, kind) X(kind, .outputs = 0)
#define STACKS_NOT_CONVERTED(X, kind) X(kind, .has_stacks = true)
#define FOR_EVENTS(decoder, interpreter) .decode_for_events = (decoder), .interpret_for_events = (interpreter)
#define AS_IT_IS(interpreter) FOR_EVENTS(tc_keep_payload_for_events, interpreter)

// clang-format off
#define KINDS(X) \
  CONVERTED(X, ftrace_events, EVENTS | TC_OUTPUT_SYSTRACE, bundle) \
  CONVERTED(X, track_event, EVENTS, track_event) \
  CONVERTED(X, streaming_profile_packet, EVENTS | TC_OUTPUT_PPROF, track_event) \
  CONVERTED(X, chrome_events, EVENTS | TC_OUTPUT_SYSTRACE, embedded_text, tc_annex_decode) \
  CONVERTED(X, memory_tracker_snapshot, TC_OUTPUT_JSON, NULL, tc_annex_decode) \
  CONVERTED(X, smaps_packet, TC_OUTPUT_JSON, NULL, tc_annex_decode) \
  CONVERTED(X, process_stats, EVENTS, tc_system_decode, FOR_EVENTS(tc_decode_process_stats, tc_interpret_process_stats)) \
  CONVERTED(X, sys_stats, EVENTS, AS_IT_IS(tc_interpret_sys_stats)) \
  CONVERTED(X, battery, EVENTS, AS_IT_IS(tc_interpret_battery)) \
  CONVERTED(X, power_rails, EVENTS, FOR_EVENTS(tc_decode_power_rails, tc_interpret_sample)) \
  CONVERTED(X, gpu_counter_event, EVENTS, FOR_EVENTS(tc_decode_gpu_counters, tc_interpret_sample)) \
  CONVERTED(X, gpu_mem_total_event, EVENTS, tc_system_decode, AS_IT_IS(tc_interpret_gpu_memory)) \
  CONVERTED(X, gpu_render_stage_event, EVENTS, FOR_EVENTS(tc_decode_gpu_stage, tc_interpret_gpu_stage)) \
  CONVERTED(X, frame_timeline_event, EVENTS, tc_system_decode, FOR_EVENTS(tc_decode_frame, tc_interpret_frame)) \
  CONVERTED(X, android_log, EVENTS, tc_system_decode, FOR_EVENTS(tc_decode_logs, tc_interpret_log)) \
  CONVERTED(X, trigger, EVENTS, AS_IT_IS(tc_interpret_trigger)) \
  CONVERTED(X, clone_snapshot_trigger, EVENTS, AS_IT_IS(tc_interpret_trigger)) \
  CONVERTED(X, chrome_trigger, EVENTS, AS_IT_IS(tc_interpret_chrome_trigger)) \
  CONVERTED(X, generic_kernel_task_state_event, EVENTS, tc_keep_payload, tc_keep_payload_for_events, tc_identify_task, \
            tc_interpret_task_state) \
  CONVERTED(X, generic_kernel_cpu_freq_event, EVENTS, AS_IT_IS(tc_interpret_cpu_frequency)) \
  CONVERTED(X, generic_gpu_frequency_event, EVENTS, AS_IT_IS(tc_interpret_gpu_frequency)) \
  CONVERTED(X, profile_packet, STACKS, tc_system_decode) \
  CONVERTED(X, perf_sample, STACKS, tc_system_decode) \
  CONVERTED(X, heap_graph, TC_OUTPUT_PPROF, tc_system_decode) \
  \
  NO_EVENTS(X, interned_data, PLUMBING) \
  NO_EVENTS(X, trace_packet_defaults, PLUMBING) \
  NO_EVENTS(X, clock_snapshot, PLUMBING) \
  NO_EVENTS(X, remote_clock_sync, PLUMBING) \
  NO_EVENTS(X, synchronization_marker, PLUMBING) \
  NO_EVENTS(X, extension_descriptor, PLUMBING, NULL, tc_annex_decode) \
  NO_EVENTS(X, compressed_packets, "holds other packets, which count as their own kinds") \
  NO_EVENTS(X, zstd_compressed_packets, "holds other packets, which count as their own kinds") \
  NO_EVENTS(X, track_descriptor, NAMES, track_event) \
  NO_EVENTS(X, thread_descriptor, NAMES, track_event) \
  NO_EVENTS(X, process_descriptor, NAMES, track_event) \
  NO_EVENTS(X, process_tree, NAMES, tc_keep_payload, .interpret = tc_interpret_process_tree) \
  NO_EVENTS(X, generic_kernel_process_tree, NAMES, tc_keep_payload, .interpret = tc_identify_tasks) \
  NO_EVENTS(X, generic_kernel_task_rename_event, NAMES, tc_keep_payload, .interpret = tc_rename_task) \
  NO_EVENTS(X, art_process_metadata, NAMES) \
  NO_EVENTS(X, translation_table, SYMBOLS, NULL, tc_annex_decode) \
  NO_EVENTS(X, module_symbols, SYMBOLS, NULL, tc_annex_decode) \
  NO_EVENTS(X, deobfuscation_mapping, SYMBOLS, NULL, tc_annex_decode) \
  NO_EVENTS(X, inode_file_map, SYMBOLS) \
  NO_EVENTS(X, shell_handler_mappings, SYMBOLS) \
  NO_EVENTS(X, protolog_viewer_config, SYMBOLS) \
  NO_EVENTS(X, pixel_modem_token_database, SYMBOLS) \
  NO_EVENTS(X, trace_config, RECORDING) \
  NO_EVENTS(X, trace_uuid, RECORDING) \
  NO_EVENTS(X, trace_stats, RECORDING) \
  NO_EVENTS(X, ftrace_stats, RECORDING, ftrace_stats) \
  NO_EVENTS(X, service_event, RECORDING, tc_system_decode) \
  NO_EVENTS(X, concurrent_session_event, RECORDING) \
  NO_EVENTS(X, trace_provenance, RECORDING) \
  NO_EVENTS(X, trace_attributes, RECORDING) \
  NO_EVENTS(X, protovms, RECORDING) \
  NO_EVENTS(X, chrome_metadata, RECORDING) \
  NO_EVENTS(X, chrome_benchmark_metadata, RECORDING, NULL, tc_annex_decode) \
  NO_EVENTS(X, track_event_range_of_interest, "says which span a viewer should show") \
  NO_EVENTS(X, ui_state, "says which span a viewer should show") \
  NO_EVENTS(X, system_info, DEVICE, tc_system_decode) \
  NO_EVENTS(X, cpu_info, DEVICE) \
  NO_EVENTS(X, gpu_info, DEVICE) \
  NO_EVENTS(X, interrupt_info, DEVICE) \
  NO_EVENTS(X, packages_list, DEVICE, NULL, tc_decode_packages) \
  NO_EVENTS(X, user_list, DEVICE) \
  NO_EVENTS(X, android_aflags, DEVICE) \
  NO_EVENTS(X, android_game_intervention_list, DEVICE) \
  \
  NOT_CONVERTED(X, android_energy_estimation_breakdown) \
  NOT_CONVERTED(X, android_system_property) \
  NOT_CONVERTED(X, app_wakelock_bundle) \
  NOT_CONVERTED(X, bluetooth_trace_event) \
  NOT_CONVERTED(X, cpu_per_uid_data) \
  NOT_CONVERTED(X, entity_state_residency) \
  NOT_CONVERTED(X, etw_events) \
  NOT_CONVERTED(X, evdev_event) \
  NOT_CONVERTED(X, for_testing) \
  NOT_CONVERTED(X, gpu_log) \
  NOT_CONVERTED(X, graphics_frame_event) \
  NOT_CONVERTED(X, initial_display_state) \
  NOT_CONVERTED(X, journald_event) \
  NOT_CONVERTED(X, kernel_wakelock_data) \
  NOT_CONVERTED(X, network_packet) \
  NOT_CONVERTED(X, network_packet_bundle) \
  NOT_CONVERTED(X, perfetto_metatrace) \
  NOT_CONVERTED(X, pixel_modem_events) \
  NOT_CONVERTED(X, protolog_message) \
  NOT_CONVERTED(X, shell_transition) \
  STACKS_NOT_CONVERTED(X, stack_sample) \
  NOT_CONVERTED(X, statsd_atom) \
  STACKS_NOT_CONVERTED(X, streaming_allocation) \
  STACKS_NOT_CONVERTED(X, streaming_free) \
  NOT_CONVERTED(X, surfaceflinger_layers_snapshot) \
  NOT_CONVERTED(X, surfaceflinger_transactions) \
  NOT_CONVERTED(X, v8_code_move) \
  NOT_CONVERTED(X, v8_internal_code) \
  NOT_CONVERTED(X, v8_js_code) \
  NOT_CONVERTED(X, v8_reg_exp_code) \
  NOT_CONVERTED(X, v8_wasm_code) \
  NOT_CONVERTED(X, video_frame) \
  NOT_CONVERTED(X, video_frame_error) \
  NOT_CONVERTED(X, vulkan_api_event) \
  NOT_CONVERTED(X, vulkan_memory_event) \
  NOT_CONVERTED(X, winscope_extensions)
// clang-format on

#define ROW_NUMBER(kind, ...) ROW_OF_##kind,
#define ROW(kind, ...) {#kind, __VA_ARGS__},
#define ROW_BY_FIELD(kind, ...) [PB_TracePacket_##kind] = ROW_OF_##kind,

enum { UNKNOWN_ROW, KINDS(ROW_NUMBER) };
static const tc_packet_kind ROWS[] = {{NULL}, KINDS(ROW)};
static const uint8_t ROWS_BY_FIELD[] = {KINDS(ROW_BY_FIELD)};

const tc_packet_kind *tc_packet_kind_of(uint32_t number) {
  return &ROWS[number < TC_COUNT_OF(ROWS_BY_FIELD) ? ROWS_BY_FIELD[number] : UNKNOWN_ROW];
}

// The record starts with a varint: the kind's number, shifted left past a bit that is set in the events lane.
static void keep(const tc_payload_context *at, tc_lane lane, tc_time time, tc_str bytes) {
  uint8_t head[TC_MAX_VARINT_BYTES];
  uint8_t *end = tc_encode_varint(head, (uint64_t)at->payload->number << 1 | (lane == TC_LANE_EVENTS));
  tc_timed_add(at->trace, lane, time, TC_RECORD_PAYLOAD, tc_str_between(head, end), bytes);
}

void tc_keep_payload(const tc_payload_context *at) { keep(at, TC_LANE_SYSTEM, at->time, at->payload->bytes); }

void tc_keep_for_events(const tc_payload_context *at, tc_time time, tc_str bytes) {
  if (time.state == TC_TIME_KNOWN && time.ns >= 0) tc_trace_note_data_time(at->trace, time.ns);
  keep(at, TC_LANE_EVENTS, time, bytes);
}

void tc_keep_payload_for_events(const tc_payload_context *at) { tc_keep_for_events(at, at->time, at->payload->bytes); }

void tc_interpret_payload(tc_trackers *trackers, const tc_record *record) {
  tc_cursor cursor = tc_cursor_over(record->bytes);
  uint64_t head = tc_record_varint(&cursor);
  const tc_packet_kind *kind = tc_packet_kind_of((uint32_t)(head >> 1));
  (head & 1 ? kind->interpret_for_events : kind->interpret)(trackers, record->ts_ns,
                                                            tc_str_between(cursor.at, cursor.end));
}
