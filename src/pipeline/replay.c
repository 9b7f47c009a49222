#include "pipeline/replay.h"

#include "input/perfetto/descriptions.h"
#include "input/perfetto/memory_dumps.h"
#include "input/text/interpreters.h"
#include "input/track_event/interpreter.h"

enum { ITEMS_PER_STEP = 1 << 14 };

// Of the events lane's time, as measured on a Chrome trace.
static const double SHARE_OF_FLOWS = 0.1;

struct tc_replay {
  tc_trace *trace;
  tc_replay_plan plan;
  enum { READING, FINISHING_SLICES, LINKING_FLOWS, FINISHED } stage;
  uint64_t records_read, points_linked;
  tc_slices slices;
  // For the system lane.
  tc_kernel *kernel;
  // For the events lane.
  tc_track_events events;
  tc_memory_dumps *dumps;
  tc_json_resolver *json;
};

tc_replay *tc_replay_start(tc_trace *trace, const tc_replay_plan *plan) {
  tc_ctx *ctx = trace->ctx;
  tc_replay *replay = TC_NEW(ctx, tc_replay);
  if (!replay) return NULL;
  *replay = (tc_replay){.trace = trace, .plan = *plan, .slices = {.trace = trace, .sink = plan->sink}};
  replay->events = (tc_track_events){.trace = trace, .slices = &replay->slices, .scope = tc_buf_make(ctx)};
  if (plan->lane == TC_LANE_SYSTEM) {
    tc_kernel *kernel = replay->kernel = TC_NEW(ctx, tc_kernel);
    if (!kernel || !tc_tracker_init(&kernel->tracker, trace)) return NULL;
    kernel->trace = trace;
    kernel->sink = plan->sink;
    kernel->slices = plan->resolves_markers ? &replay->slices : NULL;
    kernel->resolves_cpus = plan->resolves_cpus;
    kernel->scratch = kernel->args = tc_buf_make(ctx);
  } else {
    replay->events.flows = tc_flows_create(trace, &plan->sink);
    replay->dumps = tc_memory_dumps_create(trace, &plan->sink);
    replay->json = tc_json_resolver_create(&replay->slices, replay->events.flows);
  }
  tc_store_rewind(trace->lanes[plan->lane]);
  if (plan->is_rehearsal) tc_store_keep_order(trace->lanes[plan->lane]);
  return tc_failed(ctx) ? NULL : replay;
}

void tc_replay_destroy(tc_replay *replay) {
  if (!replay) return;
  if (replay->kernel) {
    tc_tracker_free(&replay->kernel->tracker);
    tc_buf_free(&replay->kernel->scratch);
    tc_buf_free(&replay->kernel->args);
    tc_free(replay->trace->ctx, replay->kernel);
  }
  if (replay->json) tc_json_resolver_destroy(replay->json);
  tc_memory_dumps_destroy(replay->dumps);
  tc_flows_destroy(replay->events.flows);
  tc_track_events_free(&replay->events);
  tc_slices_free(&replay->slices);
  tc_free(replay->trace->ctx, replay);
}

static void announce_reaching(tc_replay *replay) {
  if (replay->json) tc_json_resolver_flush(replay->json);
  if (replay->plan.on_reaching) replay->plan.on_reaching(replay->plan.sink.self, replay);
  replay->plan.on_reaching = NULL;
}

TC_INLINE bool must_pause(const tc_replay *replay) {
  return replay->plan.output && replay->plan.output->size >= TC_OUTPUT_CHUNK_BYTES;
}

static void resolve_event(tc_replay *replay, const tc_record *record) {
  if (record->kind == TC_RECORD_TRACK_EVENT) {
    tc_resolve_track_event(&replay->events, record);
  } else if (record->kind == TC_RECORD_JSON_EVENT) {
    tc_resolve_json_event(replay->json, record);
  } else {
    tc_memory_dumps_add(replay->dumps, record);
  }
}

// Returns false at the end of the lane.
static bool read_some(tc_replay *replay) {
  tc_store *store = replay->trace->lanes[replay->plan.lane];
  for (int count = 0; count < ITEMS_PER_STEP && !must_pause(replay); count++) {
    tc_record record;
    if (!tc_store_next(store, &record)) return false;
    replay->records_read++;
    if (TC_UNLIKELY(replay->plan.on_reaching) && record.ts_ns >= replay->plan.reach_ns) announce_reaching(replay);
    if (replay->kernel) {
      tc_kernel_resolve(replay->kernel, &record);
    } else {
      resolve_event(replay, &record);
    }
  }
  return true;
}

static bool finish_one(tc_replay *replay) {
  if (replay->stage == FINISHING_SLICES) return tc_slices_finish_one(&replay->slices);
  replay->points_linked++;
  return replay->events.flows && tc_flows_link_one(replay->events.flows);
}

tc_step tc_replay_step(tc_replay *replay) {
  tc_step step;
  if (tc_spool_relieve(replay->trace->spool, &step)) return step;
  if (replay->stage == READING) {
    if (read_some(replay) || tc_failed(replay->trace->ctx)) return TC_STEP_BUSY;
    announce_reaching(replay);
    if (replay->dumps) tc_memory_dumps_flush(replay->dumps);
    if (replay->kernel && !replay->trace->has_identities) tc_settle_identities(&replay->kernel->tracker);
    replay->stage = FINISHING_SLICES;
    return TC_STEP_BUSY;
  }
  for (int count = 0; count < ITEMS_PER_STEP && replay->stage != FINISHED && !must_pause(replay); count++) {
    if (!finish_one(replay)) replay->stage++;
  }
  return replay->stage == FINISHED ? TC_STEP_DONE : TC_STEP_BUSY;
}

static double fraction(uint64_t done, uint64_t total) { return done < total ? (double)done / (double)total : 1; }

double tc_replay_progress(const tc_replay *replay) {
  double read = fraction(replay->records_read, replay->trace->lanes[replay->plan.lane]->count);
  if (replay->kernel) return read;
  double linked =
      replay->stage < LINKING_FLOWS ? 0 : fraction(replay->points_linked, replay->trace->flow_points->count);
  return read * (1 - SHARE_OF_FLOWS) + linked * SHARE_OF_FLOWS;
}

void tc_replay_each_open(tc_replay *replay, void (*visit)(void *self, tc_slice *slice), void *self) {
  tc_slices_each_open(&replay->slices, visit, self);
}
