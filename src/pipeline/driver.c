// Compiled for size.
#include "pipeline/driver.h"

#include <inttypes.h>
#include <stdio.h>

#include "pipeline/around.h"
#include "pipeline/load.h"
#include "pipeline/replay.h"
#include "timeline/cut/filter.h"
#include "timeline/cut/truncation.h"

// The legacy viewer opens a file of this size in reasonable time.
enum { DEFAULT_MAX_BYTES = 140 << 20 };
enum { PIECES_PER_STEP = 1 << 12 };

// How the time divides, as measured on Android and Chrome traces: of the whole, and of what follows the reading.
static const double SHARE_OF_READING = 0.3, SHARE_OF_IDENTIFYING = 0.1, SHARE_OF_MEASURING = 0.6;

typedef enum { KEEPS_ALL = -1, KEEPS_START, KEEPS_END } kept_end;

struct tc_driver {
  tc_env *env;
  const tc_consumer *consumer;
  tc_consumer_setup setup;
  tc_selection selection;
  kept_end kept;
  uint64_t max_bytes;

  enum { LOADING, IDENTIFYING, SEARCHING, CONSUMING } stage;
  tc_loader *loader;
  tc_around *around;
  void *consumer_state;
  tc_truncation *truncation;
  tc_filter filter;
  bool is_filtered;
  // The part that is being run, and its next piece or its replay.
  const tc_part *part;
  uint32_t piece;
  tc_replay_plan plan;
  tc_replay *replay;
  // Progress: where this run through the parts starts and ends, and the records of its finished replays and of all.
  double run_start, run_end;
  uint64_t replayed_records, all_records;
};

tc_driver *tc_driver_create(tc_env *env, const tc_driver_setup *setup) {
  tc_driver *self = TC_NEW(env->ctx, tc_driver);
  tc_trace *trace = setup->trace;
  if (!trace)
    trace = tc_trace_create(env->ctx, (uint64_t)tc_option_size(&env->options, "memory", TC_DEFAULT_MEMORY_BYTES));
  if (!self || !trace) return NULL;
  trace->output = setup->consumer->output;
  *self = (tc_driver){.env = env,
                      .consumer = setup->consumer,
                      .setup = {trace, setup->out, &self->selection, setup->context},
                      .kept = (kept_end)tc_option_choice(&env->options, "truncate", "start|end", KEEPS_ALL),
                      .run_end = SHARE_OF_IDENTIFYING};
  self->max_bytes = (uint64_t)tc_option_size(&env->options, "maxSize", 0);
  if (self->max_bytes && self->kept == KEEPS_ALL) {
    tc_option_refuse(&env->options, "maxSize", "used with truncate, which says the end to keep");
  }
  if (!self->max_bytes) self->max_bytes = DEFAULT_MAX_BYTES;
  tc_selection_parse(&self->selection, &env->options);
  self->loader =
      tc_loader_create(env, &(tc_decoder_setup){env->input, trace, setup->consumer->wants_events, setup->watcher, env});
  self->filter = (tc_filter){trace, &self->selection, .follows_markers = self->kept == KEEPS_ALL};
  env->reading_share = SHARE_OF_READING;
  return self;
}

static void start_run(tc_driver *self, bool is_measuring) {
  const tc_selection *selection = &self->selection;
  self->setup.is_measuring = self->env->ctx->is_muted = is_measuring;
  self->is_filtered =
      tc_selection_is_given(selection) || selection->from_ns != INT64_MIN || selection->to_ns != INT64_MAX;
  self->filter.passed_count = self->replayed_records = 0;
  self->part = self->consumer->parts;
  self->run_start = self->run_end;
  self->run_end = is_measuring ? self->run_start + (1 - self->run_start) * SHARE_OF_MEASURING : 1;
}

static void start_consuming(tc_driver *self) {
  tc_trace *trace = self->setup.trace;
  self->all_records = trace->lanes[TC_LANE_SYSTEM]->count + trace->lanes[TC_LANE_EVENTS]->count;
  tc_selection_settle(&self->selection, trace);
  self->consumer_state = self->consumer->create(&self->setup);
  if (self->kept != KEEPS_ALL)
    self->truncation = tc_truncation_create(trace, self->setup.out, self->kept == KEEPS_END, self->max_bytes);
  start_run(self, self->kept != KEEPS_ALL);
  self->stage = CONSUMING;
}

static tc_step identify(tc_driver *self) {
  tc_trace *trace = self->setup.trace;
  if (!self->replay) self->replay = tc_replay_start(trace, &(tc_replay_plan){TC_LANE_SYSTEM}, self->setup.out, true);
  if (!self->replay) return TC_STEP_FAILED;
  // Its anomalies count when the kernel events are written.
  trace->ctx->is_muted = true;
  tc_step step = tc_replay_step(self->replay);
  trace->ctx->is_muted = false;
  self->env->later_progress = SHARE_OF_IDENTIFYING * tc_replay_progress(self->replay);
  if (step != TC_STEP_DONE) return step;
  tc_replay_destroy(self->replay);
  self->replay = NULL;
  self->stage = SEARCHING;
  if (self->selection.around) self->around = tc_around_create(trace, &self->selection);
  return TC_STEP_BUSY;
}

static tc_step search(tc_driver *self) {
  tc_step step = self->around ? tc_around_step(self->around) : TC_STEP_DONE;
  if (step != TC_STEP_DONE) return step;
  start_consuming(self);
  return TC_STEP_BUSY;
}

static bool start_replay(tc_driver *self) {
  tc_replay_plan *plan = &self->plan;
  bool is_final_output = self->setup.out == &self->env->output && !self->setup.is_measuring;
  *plan = (tc_replay_plan){.tasks = is_final_output ? &self->env->tasks : NULL};
  if (!self->part->plan(self->consumer_state, plan)) return false;
  if (self->setup.is_measuring) tc_truncation_attach(self->truncation, plan);
  if (self->is_filtered) tc_filter_attach(&self->filter, plan);
  bool is_rehearsal = self->env->ctx->is_muted = self->setup.is_measuring || plan->is_rehearsal;
  self->replay = tc_replay_start(self->setup.trace, plan, self->setup.out, is_rehearsal);
  return self->replay != NULL;
}

// These two return TC_STEP_DONE at the end of the part.
static tc_step run_replay(tc_driver *self) {
  if (!self->replay && !start_replay(self)) return TC_STEP_DONE;
  tc_step step = tc_replay_step(self->replay);
  tc_store *lane = self->setup.trace->lanes[self->plan.lane];
  uint64_t records = self->plan.is_rehearsal ? 0 : lane->count;
  double done = (double)self->replayed_records + (double)records * tc_replay_progress(self->replay);
  self->env->later_progress =
      self->run_start + (self->run_end - self->run_start) * done / (double)(self->all_records + 1);
  if (step != TC_STEP_DONE) return step;
  tc_replay_destroy(self->replay);
  self->replay = NULL;
  self->replayed_records += records;
  self->env->ctx->is_muted = self->setup.is_measuring;
  if (self->plan.is_last_of_lane && !self->setup.is_measuring) tc_store_clear(lane);
  return self->filter.is_rehearsing ? TC_STEP_BUSY : step;
}

static tc_step write_pieces(tc_driver *self) {
  int pieces = self->part->has_big_pieces ? 1 : PIECES_PER_STEP;
  for (int count = 0; count < pieces && self->setup.out->size < TC_OUTPUT_CHUNK_BYTES; count++) {
    if (self->part->write(self->consumer_state, self->piece++)) continue;
    self->piece = 0;
    return TC_STEP_DONE;
  }
  return TC_STEP_BUSY;
}

double tc_seconds_into(const tc_trace *trace, int64_t ts_ns) {
  if (trace->first_ns > trace->last_ns) return 0;
  return (double)((uint64_t)TC_MIN(TC_MAX(ts_ns, trace->first_ns), trace->last_ns) - (uint64_t)trace->first_ns) / 1e9;
}

void tc_report_kept_range(tc_env *env, const tc_trace *trace, const tc_selection *selection) {
  double from = tc_seconds_into(trace, selection->from_ns), to = tc_seconds_into(trace, selection->to_ns);
  double whole = tc_seconds_into(trace, INT64_MAX);
  cJSON *kept = cJSON_AddObjectToObject(env->report, "kept");
  cJSON_AddNumberToObject(kept, "fromSeconds", from);
  cJSON_AddNumberToObject(kept, "toSeconds", to);
  cJSON_AddNumberToObject(kept, "traceSeconds", whole);
  char note[TC_MAX_MESSAGE_BYTES];
  snprintf(note, sizeof note, "Kept %.6f s to %.6f s of the trace's %.6f s", from, to, whole);
  cJSON_AddItemToArray(cJSON_AddArrayToObject(env->report, "notes"), cJSON_CreateString(note));
}

static void refuse_empty_output(const tc_driver *self) {
  const tc_trace *trace = self->setup.trace;
  if (self->truncation && self->truncation->has_cut) {
    tc_fail(trace->ctx, TC_NOTHING_SELECTED,
            "no event fits in %" PRIu64 " bytes: the %s events, which share one time, take more than the names leave",
            self->max_bytes, self->kept == KEEPS_END ? "last" : "first");
  } else {
    tc_fail(trace->ctx, TC_NOTHING_SELECTED, "the cut selects no event; the trace lasts %.6f s",
            tc_seconds_into(trace, INT64_MAX));
  }
}

void tc_driver_count_selected(tc_driver *self, uint64_t count) { self->filter.passed_count += count; }

static tc_step finish(tc_driver *self) {
  const tc_selection *selection = &self->selection;
  const tc_trace *trace = self->setup.trace;
  if (self->is_filtered && !self->filter.passed_count) {
    refuse_empty_output(self);
  }
  if (self->kept != KEEPS_ALL || tc_selection_has_span(selection)) tc_report_kept_range(self->env, trace, selection);
  cJSON_AddNumberToObject(self->env->report, "spilledBytes", (double)tc_spool_spilled_bytes(trace->spool));
  return TC_STEP_DONE;
}

static tc_step consume(tc_driver *self) {
  if (!self->part->write && !self->part->plan) {
    if (!self->setup.is_measuring) return finish(self);
    start_run(self, !tc_truncation_decide(self->truncation, &self->selection));
    return TC_STEP_BUSY;
  }
  tc_step step = self->part->plan ? run_replay(self) : write_pieces(self);
  if (self->setup.is_measuring) {
    self->truncation->fixed_bytes += self->setup.out->size;
    self->setup.out->size = 0;
  }
  self->part += step == TC_STEP_DONE;
  return step == TC_STEP_DONE ? TC_STEP_BUSY : step;
}

static tc_step load(tc_driver *self) {
  tc_step step = tc_loader_step(self->loader);
  if (step != TC_STEP_DONE) return step;
  if (self->consumer->needs_identities || tc_selection_is_given(&self->selection)) {
    self->stage = IDENTIFYING;
  } else {
    start_consuming(self);
  }
  return TC_STEP_BUSY;
}

tc_step tc_driver_step(void *driver) {
  tc_driver *self = driver;
  if (self->stage == CONSUMING) return consume(self);
  if (self->stage == SEARCHING) return search(self);
  return self->stage == IDENTIFYING ? identify(self) : load(self);
}
