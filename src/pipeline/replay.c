#include "pipeline/replay.h"

#include "input/json/interpreter.h"
#include "input/kernel/binder.h"
#include "input/kernel/derive.h"
#include "input/perfetto/descriptions.h"
#include "input/perfetto/kinds.h"
#include "input/perfetto/memory_dumps.h"
#include "input/systrace/interpreter.h"
#include "input/text/relocate.h"
#include "input/track_event/interpreter.h"
#include "timeline/origins/switching.h"

static const tc_anomaly OTHER_KERNEL = {
    "other_machines",
    "kernel events of other machines, left out since the text describes one kernel (choose it with --machine)",
    TC_CAVEAT};

enum { ITEMS_PER_STEP = 1 << 14 };

// Of the events lane's time, as measured on a Chrome trace.
static const double SHARE_OF_FLOWS = 0.1;

// What the interpreters of kernel events keep for one origin.
typedef struct {
  tc_kernel *kernel;
  struct tc_binder *binder;
} origin_kernel;

struct tc_replay {
  tc_trace *trace;
  tc_replay_plan plan;
  const tc_buf *output;
  size_t chunk_bytes;
  tc_replay_position own_position;
  enum { READING, FINISHING_SLICES, LINKING_FLOWS, FINISHED } stage;
  uint64_t points_linked;
  tc_trackers trackers;
  // The interpreters that keep something from one record to the next.
  tc_kernel kernel;
  tc_track_events events;
  tc_memory_dumps *dumps;
  tc_json_interpreter *json;
  // Only for a joined trace: by origin, and the text of the current record.
  origin_kernel *kernels;
  tc_buf relocated;
};

tc_replay *tc_replay_start(tc_trace *trace, const tc_replay_plan *plan, const tc_buf *output, bool is_rehearsal) {
  tc_ctx *ctx = trace->ctx;
  tc_replay *replay = TC_NEW(ctx, tc_replay);
  if (!replay) return NULL;
  replay->trace = trace;
  replay->plan = *plan;
  if (!plan->position) replay->plan.position = &replay->own_position;
  *replay->plan.position = (tc_replay_position){INT64_MIN, trace->lanes[plan->lane]->count};
  replay->output = output;
  replay->chunk_bytes = plan->tasks ? plan->tasks->block_bytes : TC_OUTPUT_CHUNK_BYTES;
  tc_trackers *trackers = &replay->trackers;
  *trackers = (tc_trackers){trace, plan->sink, plan->wants, .threads.trace = trace, .slices = {trace, plan->sink}};
  trackers->scratch = trackers->args = trackers->marker_text = tc_buf_make(ctx);
  trackers->flows = tc_flows_create(trace, &plan->sink);
  // The first thread and process are the first machine's.
  trace->machine = 0;
  if (plan->lane == TC_LANE_SYSTEM && !tc_tracker_init(&trackers->threads, trace)) return NULL;
  tc_trace_enter_origin(trace, trace->main_origin);
  if (trace->is_joined) replay->kernels = tc_alloc(ctx, trace->origins.all.count, sizeof *replay->kernels);
  replay->relocated = tc_buf_make(ctx);
  replay->kernel.trackers = replay->events.trackers = trackers;
  replay->dumps = tc_memory_dumps_create(trace, &plan->sink);
  replay->json = tc_json_interpreter_create(trackers);
  tc_store_rewind(trace->lanes[plan->lane]);
  if (is_rehearsal) {
    tc_store_keep_order(trace->lanes[plan->lane]);
  } else if (plan->is_last_of_lane) {
    tc_store_free_as_read(trace->lanes[plan->lane]);
  }
  return tc_failed(ctx) ? NULL : replay;
}

void tc_replay_destroy(tc_replay *replay) {
  tc_json_interpreter_destroy(replay->json);
  tc_memory_dumps_destroy(replay->dumps);
  tc_track_events_free(&replay->events);
  tc_trackers *trackers = &replay->trackers;
  tc_tracker_free(&trackers->threads);
  tc_slices_free(&trackers->slices);
  tc_flows_destroy(trackers->flows);
  tc_buf_free(&trackers->scratch);
  tc_buf_free(&trackers->marker_text);
  tc_buf_free(&trackers->args);
  tc_buf_free(&replay->relocated);
  tc_free(replay->trace->ctx, replay->kernels);
  tc_free(replay->trace->ctx, replay);
}

TC_INLINE void interpret(tc_replay *replay, tc_kernel *kernel, const tc_record *record) {
  replay->trackers.threads.now_ns = record->ts_ns;
  switch ((tc_record_kind)record->kind) {
    case TC_RECORD_COMPACT_SWITCH:
    case TC_RECORD_SWITCH:
    case TC_RECORD_COMPACT_WAKING:
    case TC_RECORD_FTRACE: tc_interpret_kernel_event(kernel, record); break;
    case TC_RECORD_TEXT_LINE: tc_interpret_text_line(kernel, record); break;
    case TC_RECORD_PAYLOAD: tc_interpret_payload(&replay->trackers, record); break;
    case TC_RECORD_TRACK_EVENT: tc_interpret_track_event(&replay->events, record); break;
    case TC_RECORD_JSON_EVENT: tc_interpret_json_event(replay->json, record); break;
    case TC_RECORD_MEMORY_SNAPSHOT:
    case TC_RECORD_MEMORY_TOTALS:
    case TC_RECORD_MEMORY_MAPS: tc_memory_dumps_add(replay->dumps, record); break;
    default: tc_interpret_description(&replay->trackers.threads, record);
  }
}

static void enter_origin(tc_replay *replay, uint32_t origin) {
  tc_trace *trace = replay->trace;
  tc_trackers *trackers = &replay->trackers;
  // What is held back must go out as its own origin's.
  tc_json_interpreter_flush(replay->json);
  tc_memory_dumps_flush(replay->dumps);
  replay->kernels[trace->origin].binder = trackers->binder;
  trackers->binder = replay->kernels[origin].binder;
  trackers->threads.era += trace->origins.all.items[origin].machine != trace->machine;
  tc_trace_enter_origin(trace, origin);
  bool takes_kernel = replay->plan.wants.all_kernels || trace->machine == tc_main_machine(trace);
  trackers->sink.kernel_event = takes_kernel ? replay->plan.sink.kernel_event : NULL;
}

// Takes a TC_RECORD_OF_ORIGIN.
TC_NOINLINE static void interpret_joined(tc_replay *replay, tc_record record) {
  tc_trace *trace = replay->trace;
  tc_origin_record head;
  memcpy(&head, record.bytes.data, sizeof head);
  record.kind = head.kind;
  record.bytes = tc_str_skip(record.bytes, sizeof head);
  if (head.origin != trace->origin) enter_origin(replay, head.origin);
  trace->ctx->subject = tc_source_of(&trace->origins, &trace->origins.all.items[head.origin])->name;
  if (record.kind == TC_RECORD_JSON_EVENT && !tc_relocate_json_event(trace, &record, &replay->relocated)) return;
  tc_kernel **kernel = &replay->kernels[head.origin].kernel;
  if (tc_is_kernel_record(&record)) {
    if (replay->plan.sink.kernel_event && !replay->trackers.sink.kernel_event) tc_count(trace->ctx, &OTHER_KERNEL);
    if (!*kernel) *kernel = TC_NEW(trace->ctx, tc_kernel);
    if (!*kernel) return;
    (*kernel)->trackers = &replay->trackers;
  }
  interpret(replay, *kernel ? *kernel : &replay->kernel, &record);
}

static void leave_origins(tc_replay *replay) {
  tc_trace *trace = replay->trace;
  for (uint32_t origin = 0; replay->kernels && origin < trace->origins.all.count; origin++) {
    enter_origin(replay, origin);
    tc_binder_free(&replay->trackers);
    tc_free(trace->ctx, replay->kernels[origin].kernel);
  }
  trace->ctx->subject = NULL;
}

static void announce_reaching(tc_replay *replay) {
  tc_json_interpreter_flush(replay->json);
  if (replay->plan.on_reaching) replay->plan.on_reaching(replay->plan.sink.self, &replay->trackers.slices);
  replay->plan.on_reaching = NULL;
}

TC_INLINE bool must_pause(const tc_replay *replay) { return replay->output->size >= replay->chunk_bytes; }

// Returns false at the end of the lane.
static bool read_some(tc_replay *replay) {
  tc_store *store = replay->trace->lanes[replay->plan.lane];
  tc_replay_position *position = replay->plan.position;
  for (int count = 0; count < ITEMS_PER_STEP && !must_pause(replay); count++) {
    tc_record record;
    if (!tc_store_next(store, &record)) return false;
    position->now_ns = record.ts_ns;
    position->records_left--;
    if (TC_UNLIKELY(replay->plan.on_reaching) && record.ts_ns >= replay->plan.reach_ns) announce_reaching(replay);
    if (TC_UNLIKELY(record.kind == TC_RECORD_OF_ORIGIN)) {
      interpret_joined(replay, record);
    } else {
      interpret(replay, &replay->kernel, &record);
    }
  }
  return !position->should_stop;
}

static bool finish_one(tc_replay *replay) {
  if (replay->stage == FINISHING_SLICES) return tc_slices_finish_one(&replay->trackers.slices);
  replay->points_linked++;
  return tc_flows_link_one(replay->trackers.flows);
}

tc_step tc_replay_step(tc_replay *replay) {
  tc_step step;
  if (tc_spool_relieve(replay->trace->spool, &step)) return step;
  if (replay->stage == READING) {
    if (read_some(replay) || tc_failed(replay->trace->ctx)) return TC_STEP_BUSY;
    announce_reaching(replay);
    tc_memory_dumps_flush(replay->dumps);
    tc_derive_finish(&replay->trackers);
    leave_origins(replay);
    if (!replay->trace->has_identities) tc_settle_identities(&replay->trackers.threads);
    tc_trace_enter_origin(replay->trace, replay->trace->main_origin);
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
  uint64_t records = replay->trace->lanes[replay->plan.lane]->count;
  double read = fraction(records - replay->plan.position->records_left, records);
  if (replay->plan.lane == TC_LANE_SYSTEM) return read;
  double linked =
      replay->stage < LINKING_FLOWS ? 0 : fraction(replay->points_linked, replay->trace->flow_points->count);
  return read * (1 - SHARE_OF_FLOWS) + linked * SHARE_OF_FLOWS;
}
