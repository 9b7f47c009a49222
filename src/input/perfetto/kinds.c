#include "input/perfetto/kinds.h"

#include "fields.h"
#include "input/kernel/decoder.h"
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

static const tc_packet_kind KINDS[] = {
    [PB_TracePacket_track_event] = {track_event},
    [PB_TracePacket_track_descriptor] = {track_event},
    [PB_TracePacket_thread_descriptor] = {track_event},
    [PB_TracePacket_process_descriptor] = {track_event},
    [PB_TracePacket_streaming_profile_packet] = {track_event},
    [PB_TracePacket_ftrace_events] = {bundle},
    [PB_TracePacket_ftrace_stats] = {ftrace_stats},
    [PB_TracePacket_chrome_events] = {embedded_text, tc_annex_decode},
    [PB_TracePacket_process_tree] = {tc_keep_payload, .interpret = tc_interpret_process_tree},
    [PB_TracePacket_process_stats] = {tc_system_decode, tc_annex_decode},
    [PB_TracePacket_android_log] = {tc_system_decode},
    [PB_TracePacket_profile_packet] = {tc_system_decode},
    [PB_TracePacket_gpu_mem_total_event] = {tc_system_decode},
    [PB_TracePacket_perf_sample] = {tc_system_decode},
    [PB_TracePacket_frame_timeline_event] = {tc_system_decode},
    [PB_TracePacket_heap_graph] = {tc_system_decode},
    [PB_TracePacket_system_info] = {tc_system_decode},
    [PB_TracePacket_service_event] = {tc_system_decode},
    [PB_TracePacket_extension_descriptor] = {NULL, tc_annex_decode},
    [PB_TracePacket_translation_table] = {NULL, tc_annex_decode},
    [PB_TracePacket_module_symbols] = {NULL, tc_annex_decode},
    [PB_TracePacket_deobfuscation_mapping] = {NULL, tc_annex_decode},
    [PB_TracePacket_chrome_benchmark_metadata] = {NULL, tc_annex_decode},
    [PB_TracePacket_memory_tracker_snapshot] = {NULL, tc_annex_decode},
    [PB_TracePacket_smaps_packet] = {NULL, tc_annex_decode},
};

// No field has the number 0, so that row is empty.
const tc_packet_kind *tc_packet_kind_of(uint32_t number) { return &KINDS[number < TC_COUNT_OF(KINDS) ? number : 0]; }

void tc_keep_payload(const tc_payload_context *at) {
  uint8_t number[TC_MAX_VARINT_BYTES];
  tc_str head = tc_str_between(number, tc_encode_varint(number, at->payload->number));
  tc_timed_add(at->trace, TC_LANE_SYSTEM, at->time, TC_RECORD_PAYLOAD, head, at->payload->bytes);
}

void tc_interpret_payload(tc_trackers *trackers, const tc_record *record) {
  tc_cursor cursor = tc_cursor_over(record->bytes);
  const tc_packet_kind *kind = tc_packet_kind_of((uint32_t)tc_record_varint(&cursor));
  kind->interpret(trackers, record->ts_ns, tc_str_between(cursor.at, cursor.end));
}
