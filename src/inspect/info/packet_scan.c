#include "fields.h"
#include "inspect/info/event_scan.h"
#include "inspect/info/ftrace_scan.h"
#include "inspect/info/scan.h"
#include "inspect/info/system_scan.h"
#include "packet_names.h"
#include "profile/profiles.h"

enum { MAX_CACHED_KINDS = 1 << 12 };

struct tc_packet_scan {
  tc_env *env;
  tc_summary *summary;
  tc_packets *packets;
  tc_sequences *sequences;
  tc_profiles *profiles;
  tc_timeline timeline;
  tc_ftrace_scan *ftrace;
  tc_event_scan events;
  tc_map tally_by_kind;
  tc_buf last_stats;
  // The times of samples, counters and the like, for a trace that has no events.
  tc_activity other_activity;
  bool has_read_all;
};

tc_packet_scan *tc_packet_scan_create(tc_env *env, tc_summary *summary) {
  tc_ctx *ctx = env->ctx;
  tc_packet_scan *scan = TC_NEW(ctx, tc_packet_scan);
  tc_sequences *sequences = tc_sequences_create(ctx, TC_PROFILE_TABLES | TC_TABLE(event_categories));
  if (!scan || !sequences) return NULL;
  *scan = (tc_packet_scan){.env = env,
                           .summary = summary,
                           .packets = tc_packets_create(ctx, env->input),
                           .sequences = sequences,
                           .profiles = tc_profiles_create(ctx, sequences, NULL),
                           .timeline = {summary, sequences->clocks},
                           .events = {&scan->timeline},
                           .last_stats = tc_buf_make(ctx)};
  scan->ftrace = tc_ftrace_scan_create(&scan->timeline);
  return scan;
}

static void add_size(tc_packet_scan *scan, uint32_t kind, uint64_t bytes) {
  uint32_t tally = tc_map_get(&scan->tally_by_kind, kind, 0);
  if (!tally) {
    const char *name = kind ? "(unknown)" : "(no payload)";
    for (size_t index = 0; index < TC_COUNT_OF(PACKET_NAMES); index++) {
      if (PACKET_NAMES[index].number == kind) name = PACKET_NAMES[index].name;
    }
    tally = tc_summary_tally(scan->summary, TC_TALLY_SIZE, tc_str_of(name));
    if (scan->tally_by_kind.count < MAX_CACHED_KINDS) tc_map_set(scan->env->ctx, &scan->tally_by_kind, kind, 0, tally);
  }
  tc_summary_add(scan->summary, tally, 1, bytes);
  scan->summary->content_bytes += bytes;
}

// Each payload counts for its own kind, and the rest of the packet for the first that is not interned data.
static uint32_t add_sizes(tc_packet_scan *scan, const tc_packet *packet) {
  size_t rest = packet->bytes.size + 2;
  for (size_t length = packet->bytes.size; length >= 0x80; length >>= 7) rest++;
  uint32_t main = packet->payload_count > 1 && packet->payloads[0].number == PB_TracePacket_interned_data;
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    if (index == main) continue;
    add_size(scan, packet->payloads[index].number, packet->payloads[index].bytes.size);
    rest -= packet->payloads[index].bytes.size;
  }
  uint32_t kind = packet->payload_count ? packet->payloads[main].number : 0;
  add_size(scan, kind, rest);
  return kind;
}

static bool is_about_the_recording(uint32_t kind) {
  static const uint16_t KINDS[] = {0,
                                   PB_TracePacket_clock_snapshot,
                                   PB_TracePacket_trace_config,
                                   PB_TracePacket_trace_stats,
                                   PB_TracePacket_service_event,
                                   PB_TracePacket_system_info,
                                   PB_TracePacket_trace_packet_defaults,
                                   PB_TracePacket_track_descriptor};
  for (size_t index = 0; index < TC_COUNT_OF(KINDS); index++) {
    if (KINDS[index] == kind) return true;
  }
  return false;
}

static void scan_payload(tc_packet_scan *scan, tc_sequence *sequence, const tc_packet *packet,
                         const tc_payload *payload, tc_time time) {
  tc_str bytes = payload->bytes;
  switch (payload->number) {
    case PB_TracePacket_track_event: tc_event_scan_add(&scan->events, sequence, packet, bytes, time); return;
    case PB_TracePacket_ftrace_events: tc_ftrace_scan_bundle(scan->ftrace, sequence->id, bytes); return;
    case PB_TracePacket_ftrace_stats: tc_ftrace_scan_stats(scan->ftrace, bytes); return;
    case PB_TracePacket_thread_descriptor: tc_event_scan_thread(&scan->events, sequence, bytes); break;
    case PB_TracePacket_track_descriptor:
      bytes = tc_find_field(bytes, PB_TrackDescriptor_thread).bytes;
      if (bytes.size) tc_event_scan_thread(&scan->events, sequence, bytes);
      break;
    case PB_TracePacket_memory_tracker_snapshot: tc_timeline_add(&scan->timeline, time); break;
    case PB_TracePacket_trace_stats:
      scan->last_stats.size = 0;
      tc_buf_put(&scan->last_stats, bytes);
      break;
    case PB_TracePacket_service_event:
      if (time.state == TC_TIME_KNOWN && tc_find_field(bytes, PB_TracingServiceEvent_tracing_started).value) {
        tc_ftrace_scan_started(scan->ftrace, time.ns);
      }
      break;
    default: break;
  }
  tc_system_scan(scan->summary, payload);
}

static void scan_packet(tc_packet_scan *scan, const tc_packet *packet) {
  uint32_t kind = add_sizes(scan, packet);
  tc_time time;
  tc_sequence *sequence = tc_sequences_enter(scan->sequences, packet, &time);
  if (!sequence) return;
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    scan_payload(scan, sequence, packet, &packet->payloads[index], time);
  }
  tc_profiles_add(scan->profiles, sequence, packet, time);
  if (!scan->summary->activity.counts && packet->has_timestamp && time.state == TC_TIME_KNOWN && time.ns > 0 &&
      !is_about_the_recording(kind)) {
    tc_activity_add(scan->env->ctx, &scan->other_activity, time.ns);
  }
}

static tc_step finish(tc_packet_scan *scan) {
  if (!tc_timeline_finish(&scan->timeline)) return TC_STEP_BUSY;
  tc_step step = tc_profiles_finish(scan->profiles);
  if (step != TC_STEP_DONE) return step;
  tc_ftrace_scan_finish(scan->ftrace);
  if (!scan->summary->activity.counts) scan->summary->activity = scan->other_activity;
  tc_system_scan_losses(scan->env->ctx, tc_buf_view(&scan->last_stats));
  cJSON *profiles = tc_profiles_describe_all(scan->profiles);
  for (const cJSON *profile = profiles ? profiles->child : NULL; profile; profile = profile->next) {
    const cJSON *pid = cJSON_GetObjectItem(profile, "pid");
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(profile, "processName"));
    if (pid && pid->valueint > 0)
      tc_summary_process_seen(scan->summary, pid->valueint, tc_str_of(name ? name : ""), TC_NAME_FROM_TYPE);
  }
  if (!cJSON_AddItemToObject(scan->env->report, "profiles", profiles)) cJSON_Delete(profiles);
  return TC_STEP_DONE;
}

tc_step tc_packet_scan_step(tc_packet_scan *scan) {
  if (scan->has_read_all) return finish(scan);
  for (tc_packet packet;;) {
    tc_step step = tc_profiles_work(scan->profiles);
    if (step != TC_STEP_DONE) return step;
    switch (tc_packets_next(scan->packets, &packet)) {
      case TC_PACKETS_PACKET: scan_packet(scan, &packet); break;
      case TC_PACKETS_COMPRESSED: {
        bool is_zlib = tc_packet_compressed(&packet)->number == PB_TracePacket_compressed_packets;
        *(is_zlib ? &scan->summary->has_zlib_packets : &scan->summary->has_zstd_packets) = true;
        break;
      }
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: scan->has_read_all = true; return TC_STEP_BUSY;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
    }
  }
}
