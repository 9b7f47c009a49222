// What the mode "profile" does, for every kind of profile, input and format, and with more ways to choose. It reads
// the timeline too only where that is needed, since that costs as much as a conversion.
#include "base/words.h"
#include "modes/mode.h"
#include "modes/sampling.h"
#include "profile/derived.h"
#include "profile/output/files.h"
#include "profile/output/folded.h"
#include "profile/output/pprof.h"
#include "profile/output/speedscope.h"
#include "profile/selection.h"

enum { SAMPLES_PER_STEP = 1 << 15 };

typedef enum { OPEN, READ_TRACE, COUNT_SAMPLES, NAME_FRAMES, WRITE } stage;

typedef struct {
  tc_env *env;
  stage stage;
  tc_profile_selection selection;
  bool wants_all_kinds, combines, subtracts, only_lists;
  int64_t diff_ns[2];
  bool uses_timeline;
  tc_profiles *profiles;
  tc_frame_naming naming;
  tc_sampling *sampling;
  tc_map owner_by_ids;
  TC_VEC(tc_sample_owner *) owners;
  tc_profile_writer *writer;
  tc_profile_files *files;
} exporter;

static bool is_from_timeline(tc_profile_kind kind) { return kind > TC_PROFILE_PERF && kind < TC_PROFILE_ANY; }

// The first of these options, which have a space between them, that is given and not taken yet; or NULL.
static const char *find_option(const tc_options *options, const char *names) {
  for (const cJSON *item = options->left->child; item; item = item->next) {
    if (!cJSON_IsNull(item) && tc_is_among(tc_str_of(item->string), names)) return item->string;
  }
  return NULL;
}

static void take_diff(exporter *self, tc_options *options) {
  const cJSON *times = tc_option_take(options, "diff");
  self->subtracts = times != NULL;
  if (!times) return;
  bool is_pair = cJSON_IsArray(times) && cJSON_GetArraySize(times) == 2 &&
                 tc_option_item_int(times->child, &self->diff_ns[0]) &&
                 tc_option_item_int(times->child->next, &self->diff_ns[1]) && self->diff_ns[0] < self->diff_ns[1];
  if (!is_pair) tc_option_refuse(options, "diff", "the times of two dumps in nanoseconds, the earlier first");
  tc_profile_kind kind = self->selection.filter.kind;
  if (self->combines || self->selection.timestamps || (kind != TC_PROFILE_ANY && tc_profile_is_sampled(kind))) {
    tc_option_refuse(options, "diff", "used for heap dumps, and without other times of dumps");
  }
}

static void take_choices(exporter *self, tc_options *options) {
  self->selection = tc_profile_selection_take(options);
  self->wants_all_kinds = tc_option_flag(options, "allKinds", false);
  self->only_lists = tc_option_flag(options, "list", false);
  self->combines = tc_option_flag(options, "combined", false);
  if (self->combines && !tc_profile_is_sampled(self->selection.filter.kind)) {
    tc_option_refuse(options, "combined", "used for CPU samples");
  }
  take_diff(self, options);
  const char *of_events = find_option(options, "category excludeCategory minDuration clip");
  if (of_events) tc_option_refuse(options, of_events, "left out for a profile");
  self->uses_timeline = self->wants_all_kinds || self->combines || is_from_timeline(self->selection.filter.kind) ||
                        find_option(options, "from to around process excludeProcess");
}

static tc_profile_writer *take_writer(tc_env *env, const tc_stacks *stacks) {
  enum { PPROF, SPEEDSCOPE, FOLDED };
  int format = tc_option_choice(&env->options, "format", "pprof|speedscope|folded", PPROF);
  if (format == FOLDED) return tc_folded_create(stacks, &env->output, &env->options);
  if (tc_option_take(&env->options, "value")) tc_option_refuse(&env->options, "value", "used with the format folded");
  return format == SPEEDSCOPE ? tc_speedscope_create(stacks, &env->output) : tc_pprof_create(stacks, &env->output);
}

static void *end_loading(const tc_consumer_setup *setup) {
  exporter *self = setup->context;
  tc_sampling_begin(self->sampling, setup);
  return self;
}

static void *create(tc_env *env) {
  static const tc_part NO_PARTS[] = {{0}};
  static const tc_consumer LOADER = {.wants_events = true, .needs_identities = true, end_loading, NO_PARTS};
  exporter *self = TC_NEW(env->ctx, exporter);
  if (!self) return NULL;
  self->env = env;
  take_choices(self, &env->options);
  self->profiles = tc_frame_naming_start(&self->naming, env, self->only_lists ? NULL : &self->selection.filter);
  tc_trace *trace = tc_trace_create(env->ctx, self->selection.filter.memory_bytes);
  if (!self->profiles || !trace) return NULL;
  self->sampling = tc_sampling_create(env, self->profiles, &(tc_driver_setup){&LOADER, &env->output, self, trace});
  self->writer = take_writer(env, &self->profiles->stacks);
  env->reading_share = 0.6;
  return self;
}

static tc_step open_input(exporter *self) {
  tc_step step = tc_sampling_open(self->env);
  if (step != TC_STEP_DONE) return step;
  self->uses_timeline |= tc_input_format(self->env->input) == TC_FORMAT_JSON;
  if (self->uses_timeline) self->selection.filter.memory_bytes = SIZE_MAX;
  return step;
}

static const tc_sample_owner *owner_of(exporter *self, const tc_timed_sample *timed) {
  tc_ctx *ctx = self->env->ctx;
  const tc_cpu_sample *sample = &timed->sample;
  uint32_t number = tc_map_get(&self->owner_by_ids, sample->pid, (uint64_t)sample->tid);
  if (number) return self->owners.items[number - 1];
  tc_catalog *catalog = &self->profiles->catalog;
  tc_sample_owner *owner = tc_arena_alloc(ctx, &catalog->arena, sizeof *owner);
  if (!owner || !TC_VEC_PUSH(ctx, &self->owners, owner)) return NULL;
  tc_map_set(ctx, &self->owner_by_ids, sample->pid, (uint64_t)sample->tid, self->owners.count);
  const tc_trace *trace = tc_sampling_setup(self->sampling)->trace;
  uint32_t name = timed->place.thread == TC_NONE ? 0 : trace->identities.threads.items[timed->place.thread].name;
  *owner = (tc_sample_owner){sample->pid, sample->tid, tc_catalog_process_name(catalog, sample->pid),
                             tc_catalog_intern(catalog, tc_trace_string(trace, name))};
  return owner;
}

static tc_step count_samples(exporter *self) {
  tc_profiles *profiles = self->profiles;
  for (int count = 0; count < SAMPLES_PER_STEP; count++) {
    tc_timed_sample timed;
    if (!tc_sampling_next(self->sampling, &timed)) {
      tc_catalog_finish(&profiles->catalog, profiles->sequences->clocks);
      return TC_STEP_DONE;
    }
    if (timed.is_selected) {
      tc_cpu_samples_count(profiles->cpu_samples, &timed.sample, self->combines ? owner_of(self, &timed) : NULL);
    } else {
      tc_cpu_samples_list(profiles->cpu_samples, &timed.sample);
    }
  }
  return TC_STEP_BUSY;
}

static bool is_left_out(const exporter *self, const tc_profile *profile) {
  if (tc_profile_is_sampled(profile->kind)) return !((const tc_stack_counts *)profile->content)->count;
  return self->combines || (self->uses_timeline && !tc_sampling_selects_dump(self->sampling, profile));
}

// Unless they are asked for, the kinds of the timeline are written only if no other matches. So the choice of kinds
// does not depend on whether the timeline was read.
static void select_profiles(exporter *self) {
  tc_catalog *catalog = &self->profiles->catalog;
  if (self->subtracts) tc_profiles_subtract(catalog, self->diff_ns[0], self->diff_ns[1]);
  bool has_usual_kind = false;
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    tc_profile *profile = catalog->profiles.items[index];
    profile->is_excluded |= is_left_out(self, profile);
    if (is_from_timeline(profile->kind)) {
      profile->is_excluded |= has_usual_kind && !self->wants_all_kinds;
    } else {
      has_usual_kind |= tc_profile_selection_matches(&self->selection, catalog, profile);
    }
  }
  tc_profile_selection_apply(&self->selection, catalog);
  if (self->combines) tc_profiles_combine(catalog);
}

static tc_step run_stage(exporter *self) {
  switch (self->stage) {
    case OPEN: return open_input(self);
    case READ_TRACE: return self->uses_timeline ? tc_sampling_load(self->sampling) : tc_profiles_step(self->profiles);
    case COUNT_SAMPLES: return self->uses_timeline ? count_samples(self) : TC_STEP_DONE;
    case NAME_FRAMES: return tc_frame_naming_step(&self->naming);
    default: return tc_profile_files_step(self->files);
  }
}

static tc_step step(void *state) {
  exporter *self = state;
  tc_step next = run_stage(self);
  if (next != TC_STEP_DONE || self->stage == WRITE || tc_failed(self->env->ctx)) return next;
  if (self->stage == COUNT_SAMPLES && self->only_lists) {
    tc_profiles_report(self->profiles);
    return TC_STEP_DONE;
  }
  if (self->stage == COUNT_SAMPLES) select_profiles(self);
  if (++self->stage == WRITE) self->files = tc_profile_files_create(self->profiles, &self->naming, self->writer);
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_export_profiles = {"export_profiles", create, step};
