#include "packets/cut/outline.h"

#include "fields.h"
#include "packets/cut/thinning.h"
#include "wire/encode.h"

enum { FEED_BYTES = 256 << 10 };
// The subkeys of an id index. The first record is stored plus 1, and the others follow only if it has the bit HAS_MORE.
enum { FIRST_RECORD, RECORD_COUNT, RECORDS };
static const uint32_t HAS_MORE = 1U << 31;

typedef struct tc_outline_work {
  tc_packets *source;
  // The pipeline has an input of its own, which gets the thinned packets.
  tc_env env;
  tc_driver *driver;
  tc_consumer consumer;
  tc_thinning *thinning;
  // Looking for a slice by its name takes all events.
  bool needs_all;
  tc_buf thinned;
  bool is_hungry, has_source_ended, is_settled;
  // The spans of track events, which the pipeline may not have kept, and of all other packets with a time.
  int64_t first_event_ns, last_event_ns, first_other_ns, last_other_ns;
} outline_work;

static bool is_metadata(tc_str track_event) {
  tc_str legacy = tc_find_field(track_event, PB_TrackEvent_legacy_event).bytes;
  return tc_find_field(legacy, PB_TrackEvent_LegacyEvent_phase).value == 'M';
}

static void note_time(outline_work *work, const tc_payload *payload, int64_t ns) {
  switch (payload->number) {
    case PB_TracePacket_track_event:
      if (ns < work->first_event_ns && !is_metadata(payload->bytes)) work->first_event_ns = ns;
      work->last_event_ns = TC_MAX(work->last_event_ns, ns);
      break;
    case PB_TracePacket_clock_snapshot:
    case PB_TracePacket_interned_data:
    case PB_TracePacket_service_event:
    case PB_TracePacket_system_info:
    case PB_TracePacket_trace_config:
    case PB_TracePacket_trace_packet_defaults:
    case PB_TracePacket_trace_stats:
    case PB_TracePacket_track_descriptor: break;
    default:
      if (ns) work->first_other_ns = TC_MIN(work->first_other_ns, ns);
      work->last_other_ns = TC_MAX(work->last_other_ns, ns);
  }
}

static void watch(void *self, tc_clocks *clocks, const tc_packet *packet, tc_time time) {
  tc_outline *outline = self;
  outline->clocks = clocks;
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number == PB_TracePacket_track_descriptor)
      tc_tracks_describe(&outline->tracks, packet, payload->bytes);
    if (packet->has_timestamp && time.state == TC_TIME_KNOWN && time.ns >= 0)
      note_time(outline->work, payload, time.ns);
  }
}

// The pipeline calls this once it knows the threads, which is as far as it needs to go.
static void *take_selection(const tc_consumer_setup *setup) {
  tc_outline *outline = setup->context;
  outline->selection = *setup->selection;
  outline->work->is_settled = true;
  return outline;
}

tc_outline *tc_outline_create(tc_env *env, tc_input *input, tc_trace *trace) {
  static const tc_part NO_PARTS[] = {{0}};
  tc_ctx *ctx = env->ctx;
  tc_outline *outline = TC_NEW(ctx, tc_outline);
  outline_work *work = TC_NEW(ctx, outline_work);
  if (!outline || !work || !trace) return NULL;
  *outline = (tc_outline){ctx, trace, tc_store_create(trace->spool), .tracks.ctx = ctx, .work = work};
  *work = (outline_work){.source = tc_packets_create(ctx, input),
                         .env = {ctx, env->options, tc_input_create(ctx), tc_buf_make(ctx)},
                         .consumer = {.needs_identities = true, .create = take_selection, .parts = NO_PARTS},
                         .thinning = tc_thinning_create(ctx),
                         .thinned = tc_buf_make(ctx),
                         .is_hungry = true,
                         .first_event_ns = INT64_MAX,
                         .last_event_ns = INT64_MIN,
                         .first_other_ns = INT64_MAX,
                         .last_other_ns = INT64_MIN};
  if (tc_failed(ctx)) return NULL;
  work->consumer.wants_events = work->needs_all =
      cJSON_IsString(cJSON_GetObjectItemCaseSensitive(env->options.left, "around"));
  work->driver = tc_driver_create(
      &work->env, &(tc_driver_setup){&work->consumer, &work->env.output, outline, trace, {outline, .packet = watch}});
  return outline;
}

static void take_packet(tc_outline *outline, const tc_packet *packet) {
  outline_work *work = outline->work;
  // Their pids, CPUs and clocks would be taken for the host's.
  if (tc_find_field(packet->bytes, PB_TracePacket_machine_id).value) {
    tc_fail(outline->ctx, TC_BAD_FORMAT, "a trace of several machines cannot be cut in protobuf (ERR:fmt)");
  }
  tc_store_add(outline->packets, 0, 0, packet->bytes);
  tc_str thinned = tc_thinning_apply(work->thinning, packet);
  tc_put_bytes_field(&work->thinned, PB_Trace_packet, work->needs_all ? packet->bytes : thinned);
}

static void feed_pipeline(outline_work *work) {
  uint8_t *room = tc_input_room(work->env.input, work->thinned.size);
  if (!room) return;
  tc_copy(room, work->thinned.data, work->thinned.size);
  tc_input_feed(work->env.input, work->thinned.size);
  work->thinned.size = 0;
  work->is_hungry = false;
}

static tc_step read_source(tc_outline *outline) {
  outline_work *work = outline->work;
  tc_step step;
  if (tc_spool_relieve(outline->trace->spool, &step)) return step;
  for (tc_packet packet; !work->has_source_ended && work->thinned.size < FEED_BYTES;) {
    if (tc_spool_is_full(outline->trace->spool)) return TC_STEP_BUSY;
    switch (tc_packets_next(work->source, &packet)) {
      case TC_PACKETS_PACKET: take_packet(outline, &packet); break;
      case TC_PACKETS_COMPRESSED: break;
      case TC_PACKETS_PAUSE: return TC_STEP_BUSY;
      case TC_PACKETS_STARVED: return TC_STEP_NEED_INPUT;
      case TC_PACKETS_ENDED: work->has_source_ended = true; break;
    }
  }
  // Feeding nothing ends the pipeline's input.
  feed_pipeline(work);
  return TC_STEP_BUSY;
}

static void index_record(tc_ctx *ctx, tc_id_index *index, int64_t id, uint32_t record, int64_t since_ns) {
  uint32_t first = tc_map_get(&index->map, (uint64_t)id, FIRST_RECORD);
  index->since_ns[record] = first ? TC_MAX(since_ns, 0) : TC_NO_TIME;
  tc_map_set(ctx, &index->map, (uint64_t)id, FIRST_RECORD, first ? first | HAS_MORE : record + 1);
  if (!first) return;
  uint32_t count = tc_map_get(&index->map, (uint64_t)id, RECORD_COUNT);
  tc_map_set(ctx, &index->map, (uint64_t)id, RECORD_COUNT, count + 1);
  tc_map_set(ctx, &index->map, (uint64_t)id, RECORDS + count, record);
}

uint32_t tc_id_index_find(const tc_id_index *index, int64_t id, int64_t ts_ns) {
  uint32_t first = tc_map_get(&index->map, (uint64_t)id, FIRST_RECORD);
  uint32_t found = (first & ~HAS_MORE) - 1;
  uint32_t low = 0, high = first & HAS_MORE ? tc_map_get(&index->map, (uint64_t)id, RECORD_COUNT) : 0;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2, record = tc_map_get(&index->map, (uint64_t)id, RECORDS + middle);
    if (index->since_ns[record] <= ts_ns) {
      found = record;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

static void index_identities(tc_outline *outline) {
  tc_ctx *ctx = outline->ctx;
  const tc_identities *ids = &outline->trace->identities;
  outline->threads.since_ns = tc_alloc(ctx, ids->threads.count, sizeof(int64_t));
  outline->processes.since_ns = tc_alloc(ctx, ids->processes.count, sizeof(int64_t));
  for (uint32_t index = 0; index < ids->threads.count && !tc_failed(ctx); index++) {
    const tc_thread *thread = &ids->threads.items[index];
    // A sandboxed thread's tid is not the kernel's, and all idle threads are one.
    if (thread->sandbox || (index && !thread->tid)) continue;
    index_record(ctx, &outline->threads, thread->tid, index, thread->first_seen_ns);
  }
  for (uint32_t index = 0; index < ids->processes.count && !tc_failed(ctx); index++) {
    const tc_process *process = &ids->processes.items[index];
    uint32_t before = tc_id_index_find(&outline->processes, process->pid, INT64_MAX);
    int64_t since_ns = process->start_ns;
    if (since_ns == TC_NO_TIME && before != TC_NONE) {
      since_ns = tc_process_end_ns(&ids->processes.items[before]);
    }
    index_record(ctx, &outline->processes, process->pid, index, since_ns);
  }
}

static void note_span(tc_trace *trace, int64_t first_ns, int64_t last_ns) {
  if (first_ns > last_ns) return;
  tc_trace_note_time(trace, first_ns);
  tc_trace_note_time(trace, last_ns);
}

static void finish(tc_outline *outline) {
  const outline_work *work = outline->work;
  tc_trace *trace = outline->trace;
  note_span(trace, work->first_event_ns, work->last_event_ns);
  // The events of old traces have times of their own, and their packets have none.
  for (uint32_t index = 0; work->first_event_ns == INT64_MAX && index < trace->tracks.count; index++) {
    const tc_track *track = &trace->tracks.items[index];
    if (track->first_use_ns > 0) note_span(trace, track->first_use_ns, track->last_use_ns);
  }
  if (trace->first_ns > trace->last_ns) note_span(trace, work->first_other_ns, work->last_other_ns);
  tc_selection_settle(&outline->selection, trace);
  outline->are_bundles_in_order = tc_thinning_saw_order(work->thinning);
  if (!outline->clocks) outline->clocks = tc_clocks_create(outline->ctx);
  for (int lane = 0; lane < TC_LANE_COUNT; lane++) tc_store_clear(trace->lanes[lane]);
  index_identities(outline);
}

tc_step tc_outline_step(tc_outline *outline) {
  outline_work *work = outline->work;
  if (work->is_hungry) return read_source(outline);
  tc_step step = tc_driver_step(work->driver);
  work->is_hungry = step == TC_STEP_NEED_INPUT && !tc_input_is_pausing(work->env.input);
  if (!work->is_settled) return step == TC_STEP_NEED_STORAGE ? step : TC_STEP_BUSY;
  finish(outline);
  return TC_STEP_DONE;
}
