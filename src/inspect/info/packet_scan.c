#include "fields.h"
#include "input/perfetto/kinds.h"
#include "input/perfetto/unconverted.h"
#include "inspect/info/event_scan.h"
#include "inspect/info/ftrace_scan.h"
#include "inspect/info/scan.h"
#include "inspect/info/system_scan.h"
#include "wire/encode.h"

enum { MAX_CACHED_KINDS = 1 << 12 };

struct tc_packet_scan {
  tc_summary *summary;
  tc_event_times times;
  tc_ftrace_scan ftrace;
  tc_event_scan events;
  tc_map tally_by_kind;
  tc_buf last_stats;
  // The times of samples, counters and the like, for a trace that has no events.
  tc_activity other_activity;
};

tc_packet_scan *tc_packet_scan_create(tc_summary *summary, tc_sequences *sequences) {
  tc_packet_scan *scan = TC_NEW(summary->ctx, tc_packet_scan);
  if (!scan) return NULL;
  sequences->wanted_tables |= TC_TABLE(event_categories);
  scan->summary = scan->ftrace.summary = summary;
  scan->times = (tc_event_times){summary, sequences->clocks};
  scan->ftrace.times = scan->events.times = &scan->times;
  scan->last_stats = tc_buf_make(summary->ctx);
  return scan;
}

// A kind that is newer than our schema has its number in its name only among the packets.
static uint32_t make_tally(tc_summary *summary, tc_tally_group group, uint32_t number) {
  const tc_packet_kind *kind = tc_packet_kind_of(number);
  if (group == TC_TALLY_SIZE && !kind->name)
    return tc_summary_tally(summary, group, number ? TC_STR("(unknown)") : TC_STR("(no payload)"));
  tc_buf name = tc_buf_make(summary->ctx);
  tc_put_kind_name(&name, number);
  uint32_t tally = tc_summary_tally(summary, group, tc_buf_view(&name));
  tc_buf_free(&name);
  summary->tallies.items[tally].packet_kind = kind;
  return tally;
}

static void add_to_tally(tc_packet_scan *scan, tc_tally_group group, uint32_t kind, uint64_t bytes) {
  uint32_t tally = tc_map_get(&scan->tally_by_kind, kind, group);
  if (!tally) {
    tally = make_tally(scan->summary, group, kind);
    if (scan->tally_by_kind.count < MAX_CACHED_KINDS)
      tc_map_set(scan->summary->ctx, &scan->tally_by_kind, kind, group, tally);
  }
  tc_summary_add(scan->summary, tally, 1, bytes);
}

static void add_size(tc_packet_scan *scan, uint32_t kind, uint64_t bytes) {
  add_to_tally(scan, TC_TALLY_SIZE, kind, bytes);
  if (kind) add_to_tally(scan, TC_TALLY_PACKET, kind, 0);
  scan->summary->content_bytes += bytes;
}

// Each payload counts for its own kind, and the rest of the packet for the first that is not interned data.
static uint32_t add_sizes(tc_packet_scan *scan, const tc_packet *packet) {
  size_t rest = 1 + tc_varint_size(packet->bytes.size) + packet->bytes.size;
  bool starts_with_tables = packet->payload_count > 1 && packet->payloads[0].number == PB_TracePacket_interned_data;
  uint32_t main = starts_with_tables ? 1 : 0;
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
  return !kind || kind == PB_TracePacket_clock_snapshot || kind == PB_TracePacket_trace_config ||
         kind == PB_TracePacket_trace_stats || kind == PB_TracePacket_service_event ||
         kind == PB_TracePacket_system_info || kind == PB_TracePacket_trace_packet_defaults ||
         kind == PB_TracePacket_track_descriptor;
}

static void scan_payload(tc_packet_scan *scan, tc_sequence *sequence, const tc_packet *packet,
                         const tc_payload *payload, tc_time time) {
  tc_str bytes = payload->bytes;
  switch (payload->number) {
    case PB_TracePacket_track_event: tc_event_scan_add(&scan->events, sequence, packet, bytes, time); return;
    case PB_TracePacket_ftrace_events: tc_ftrace_scan_bundle(&scan->ftrace, sequence->id, bytes); return;
    case PB_TracePacket_ftrace_stats: tc_ftrace_stats_read(&scan->ftrace.stats, bytes); return;
    case PB_TracePacket_thread_descriptor: tc_event_scan_thread(&scan->events, sequence, bytes); break;
    case PB_TracePacket_track_descriptor:
      bytes = tc_find_field(bytes, PB_TrackDescriptor_thread).bytes;
      if (bytes.size) tc_event_scan_thread(&scan->events, sequence, bytes);
      break;
    case PB_TracePacket_memory_tracker_snapshot: tc_event_times_add(&scan->times, time); break;
    case PB_TracePacket_trace_stats:
      scan->last_stats.size = 0;
      tc_buf_put(&scan->last_stats, bytes);
      break;
    case PB_TracePacket_service_event:
      if (tc_tracing_started(scan->times.clocks, sequence, packet, bytes, &time)) {
        tc_ftrace_scan_started(&scan->ftrace, time.ns);
      }
      break;
    default: break;
  }
  tc_system_scan(scan->summary, payload);
}

void tc_packet_scan_add(tc_packet_scan *scan, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  tc_summary *summary = scan->summary;
  const tc_payload *compressed = sequence ? NULL : tc_packet_compressed(packet);
  if (compressed) {
    summary->has_zlib_packets |= compressed->number == PB_TracePacket_compressed_packets;
    summary->has_zstd_packets |= compressed->number == PB_TracePacket_zstd_compressed_packets;
    return;
  }
  uint32_t kind = add_sizes(scan, packet);
  if (!sequence) return;
  for (uint32_t index = 0; index < packet->payload_count; index++) {
    scan_payload(scan, sequence, packet, &packet->payloads[index], time);
  }
  bool is_timed = packet->has_timestamp && time.state == TC_TIME_KNOWN && time.ns > 0;
  if (!summary->activity.counts && is_timed && !is_about_the_recording(kind)) {
    tc_activity_add(summary->ctx, &scan->other_activity, time.ns);
  }
}

tc_step tc_packet_scan_finish(tc_packet_scan *scan) {
  if (!tc_event_times_finish(&scan->times)) return TC_STEP_BUSY;
  tc_ftrace_scan_finish(&scan->ftrace);
  if (!scan->summary->activity.counts) scan->summary->activity = scan->other_activity;
  tc_system_scan_losses(scan->summary->ctx, tc_buf_view(&scan->last_stats));
  return TC_STEP_DONE;
}
