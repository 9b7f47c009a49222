#include "modes/sampling.h"

#include "input/json/event.h"
#include "input/perf_script/layer.h"
#include "output/json/args.h"
#include "pipeline/replay.h"
#include "profile/event_stacks.h"
#include "profile/v8.h"

static const tc_anomaly UNKNOWN_CLOCK = {
    "sample_time_unconverted", "CPU samples whose clock has no snapshot, kept with their own time", TC_CAVEAT};

// In `places`: a thread's key is its tid, and its subkey its pid or ANY_PID. A process's key is ALL_THREADS.
static const uint64_t ANY_PID = UINT64_MAX, ALL_THREADS = UINT64_MAX;

struct tc_sampling {
  tc_env *env;
  tc_trace *trace;
  tc_profiles *profiles;
  tc_driver *driver;
  enum { LOADING, ENDING_PROFILES, READING_V8, SETTLING, LOADED } stage;
  tc_event_stacks event_stacks;
  // Of tc_cpu_sample.
  tc_store *samples;
  int64_t first_sample_ns, last_sample_ns;
  // The driver's, but for the selection: in a trace without events, the span counts from the first sample.
  tc_consumer_setup setup;
  tc_selection selection;
  // Indexes of threads and processes, plus 1.
  tc_map places;
  tc_replay *replay;
  tc_v8 *v8;
  tc_args_printer *printer;
  tc_buf args;
};

static void note_time(tc_sampling *self, int64_t ts_ns) {
  self->first_sample_ns = TC_MIN(self->first_sample_ns, ts_ns);
  self->last_sample_ns = TC_MAX(self->last_sample_ns, ts_ns);
}

static void keep_sample(void *state, const tc_cpu_sample *sample) {
  tc_sampling *self = state;
  if (sample->time.state != TC_TIME_KNOWN) tc_count(self->env->ctx, &UNKNOWN_CLOCK);
  note_time(self, sample->time.ns);
  tc_store_add(self->samples, sample->time.ns, 0, (tc_str){(const uint8_t *)sample, sizeof *sample});
}

static void watch_event(void *state, uint32_t track, tc_time time, const uint64_t *sample_callstack_iid) {
  tc_sampling *self = state;
  tc_placed_event event = {track, time, sample_callstack_iid != NULL, sample_callstack_iid ? *sample_callstack_iid : 0};
  TC_VEC_PUSH(self->env->ctx, &self->event_stacks.events, event);
}

static void watch_packet(void *state, tc_clocks *clocks, const tc_packet *packet, tc_time time) {
  (void)clocks;
  (void)time;
  tc_sampling *self = state;
  tc_event_stacks_add_packet(&self->event_stacks, tc_profiles_add_packet(self->profiles, packet), packet);
}

tc_sampling *tc_sampling_create(tc_env *env, tc_profiles *profiles, const tc_driver_setup *setup) {
  tc_sampling *self = TC_NEW(env->ctx, tc_sampling);
  tc_trace *trace = setup->trace;
  if (!trace)
    trace = tc_trace_create(env->ctx, (uint64_t)tc_option_size(&env->options, "memory", TC_DEFAULT_MEMORY_BYTES));
  if (!self || !trace || !profiles) return NULL;
  if (tc_option_take(&env->options, "truncate")) tc_option_refuse(&env->options, "truncate", "left out for a profile");
  *self = (tc_sampling){env,
                        trace,
                        profiles,
                        .event_stacks = {&profiles->stacks, keep_sample, self},
                        .samples = tc_store_create(trace->spool),
                        .first_sample_ns = INT64_MAX,
                        .last_sample_ns = INT64_MIN,
                        .v8 = tc_v8_create(&profiles->stacks, keep_sample, self),
                        .args = tc_buf_make(env->ctx)};
  self->driver = tc_driver_create(
      env, &(tc_driver_setup){setup->consumer, setup->out, setup->context, trace, {self, watch_packet, watch_event}});
  // The profiles know nothing of sources, so they get an archive's traces as one.
  tc_input_join_members(env->input);
  return self;
}

tc_step tc_sampling_open(tc_env *env) {
  tc_input_state state = tc_input_open_perf_script(env->input);
  return state == TC_INPUT_READY ? TC_STEP_DONE : TC_STEP_NEED_INPUT;
}

// Of several with one id, the last counts.
static void index_places(tc_sampling *self) {
  tc_ctx *ctx = self->env->ctx;
  const tc_identities *ids = &self->trace->identities;
  tc_catalog *catalog = &self->profiles->catalog;
  for (uint32_t index = 0; index < ids->threads.count; index++) {
    const tc_thread *thread = &ids->threads.items[index];
    uint64_t pid = thread->process == TC_NONE ? ANY_PID : (uint32_t)ids->processes.items[thread->process].pid;
    if ((uint64_t)thread->tid != ALL_THREADS) tc_map_set(ctx, &self->places, (uint64_t)thread->tid, pid, index + 1);
  }
  for (uint32_t index = 0; index < ids->processes.count; index++) {
    const tc_process *process = &ids->processes.items[index];
    tc_map_set(ctx, &self->places, ALL_THREADS, (uint32_t)process->pid, index + 1);
    if (process->name && !tc_catalog_process_name(catalog, (uint32_t)process->pid)) {
      tc_catalog_name_process(catalog, (uint32_t)process->pid, tc_trace_string(self->trace, process->name));
    }
  }
}

void tc_sampling_begin(tc_sampling *self, const tc_consumer_setup *setup) {
  self->selection = *setup->selection;
  self->setup = *setup;
  self->setup.selection = &self->selection;
  self->printer = tc_args_printer_create(self->trace);
  self->stage = ENDING_PROFILES;
  index_places(self);
}

// An absent entry gives TC_NONE.
static uint32_t find_place(const tc_sampling *self, uint64_t key, uint64_t pid) {
  return tc_map_get(&self->places, key, pid) - 1;
}

static tc_place place_of_ids(const tc_sampling *self, uint32_t pid, int64_t tid) {
  uint32_t thread = (uint64_t)tid == ALL_THREADS ? TC_NONE : find_place(self, (uint64_t)tid, pid);
  if (thread == TC_NONE) thread = find_place(self, (uint64_t)tid, ANY_PID);
  return (tc_place){TC_NONE, thread, find_place(self, ALL_THREADS, pid), TC_NONE, TC_NONE};
}

static void read_ids(const tc_trace *trace, const tc_place *place, uint32_t *pid, int64_t *tid) {
  *pid = place->process == TC_NONE ? 0 : (uint32_t)trace->identities.processes.items[place->process].pid;
  *tid = place->thread == TC_NONE ? 0 : trace->identities.threads.items[place->thread].tid;
}

static void read_v8_event(void *state, const tc_json_only_event *only) {
  tc_sampling *self = state;
  const tc_slice *slice = &only->event;
  tc_v8_event event = {tc_str_equals(slice->name.str, TC_STR("Profile")), .id = slice->cookie.value,
                       .ts_ns = slice->start.ts_ns};
  if (event.ts_ns == TC_NO_TIME || (!event.is_start && !tc_str_equals(slice->name.str, TC_STR("ProfileChunk")))) return;
  read_ids(self->trace, &slice->place, &event.pid, &event.tid);
  if (slice->verbatim.size) {
    tc_json_event parsed;
    tc_json_event_parse(&parsed, slice->verbatim);
    event.id = tc_str_hash(parsed.id.size ? parsed.id : parsed.id2, 0);
    event.args = parsed.args;
  } else {
    self->args.size = 0;
    tc_args_print(self->printer, &self->args, slice->args, TC_STR(""), TC_STR(""));
    event.args = tc_buf_view(&self->args);
  }
  if (tc_failed(self->env->ctx)) return;
  self->env->ctx->is_muted = false;
  tc_v8_add(self->v8, &event);
  self->env->ctx->is_muted = true;
}

// No cut applies here: a sample needs the nodes and times of all chunks before it.
static tc_step read_v8(tc_sampling *self) {
  if (!self->replay) {
    tc_replay_plan plan = {TC_LANE_EVENTS, {self, .json_only = read_v8_event}};
    self->replay = tc_replay_start(self->trace, &plan, &self->env->output, false);
    if (!self->replay) return TC_STEP_FAILED;
  }
  // What is wrong with other events is for the consumer's replays to count.
  self->env->ctx->is_muted = true;
  tc_step step = tc_replay_step(self->replay);
  self->env->ctx->is_muted = false;
  if (step != TC_STEP_DONE) return step;
  tc_replay_destroy(self->replay);
  self->stage = SETTLING;
  return TC_STEP_BUSY;
}

static void settle_span(tc_sampling *self) {
  tc_trace *trace = self->trace;
  if (trace->first_ns <= trace->last_ns) return;
  const tc_catalog *catalog = &self->profiles->catalog;
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    note_time(self, tc_clocks_retry(self->profiles->sequences->clocks, catalog->profiles.items[index]->time).ns);
  }
  trace->first_ns = self->first_sample_ns;
  trace->last_ns = self->last_sample_ns;
  tc_selection_settle(&self->selection, trace);
}

tc_step tc_sampling_load(tc_sampling *self) {
  tc_step step = TC_STEP_BUSY;
  switch (self->stage) {
    case LOADING:
      tc_cpu_samples_divert(self->profiles->cpu_samples, keep_sample, self);
      return tc_profiles_catch_up(self->profiles, false) ? TC_STEP_BUSY : tc_driver_step(self->driver);
    case ENDING_PROFILES:
      if (!tc_profiles_catch_up(self->profiles, true)) self->stage = READING_V8;
      return TC_STEP_BUSY;
    case READING_V8: return read_v8(self);
    case SETTLING:
      if (tc_spool_relieve(self->trace->spool, &step)) return step;
      settle_span(self);
      tc_store_rewind(self->samples);
      self->stage = LOADED;
      return TC_STEP_BUSY;
    default: return TC_STEP_DONE;
  }
}

static bool selects(const tc_sampling *self, uint32_t process, int64_t ts_ns) {
  const tc_selection *selection = &self->selection;
  return ts_ns >= selection->from_ns && ts_ns <= selection->to_ns && tc_selects_process(selection, process);
}

bool tc_sampling_next(tc_sampling *self, tc_timed_sample *next) {
  tc_record record;
  if (!tc_store_next(self->samples, &record)) return false;
  tc_cpu_sample *sample = memcpy(&next->sample, record.bytes.data, sizeof *sample);
  sample->time = tc_known_time(record.ts_ns);
  if (sample->kind == TC_PROFILE_CHROME || sample->kind == TC_PROFILE_TRACK_EVENT) {
    const tc_track *track = &self->trace->tracks.items[sample->track];
    next->place = tc_place_of(self->trace, sample->track, track->thread, track->process);
    read_ids(self->trace, &next->place, &sample->pid, &sample->tid);
  } else {
    next->place = place_of_ids(self, sample->pid, sample->tid);
  }
  next->is_selected = selects(self, next->place.process, record.ts_ns);
  return true;
}

tc_driver *tc_sampling_driver(const tc_sampling *self) { return self->driver; }
const tc_consumer_setup *tc_sampling_setup(const tc_sampling *self) { return &self->setup; }

int64_t tc_sampling_start_ns(const tc_sampling *self) {
  if (self->trace->first_ns > self->trace->last_ns) return 0;
  return TC_MAX(TC_MIN(self->trace->first_ns, self->first_sample_ns), self->selection.from_ns);
}

bool tc_sampling_selects_dump(const tc_sampling *self, const tc_profile *dump) {
  return selects(self, find_place(self, ALL_THREADS, dump->pid), dump->time.ns);
}
