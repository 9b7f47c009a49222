// Heap dumps, CPU samples and Java heap graphs as pprof files.
#include "modes/mode.h"
#include "profile/pprof/files.h"
#include "profile/selection.h"
#include "profile/symbols/proguard.h"
#include "profile/symbols/symbolizer.h"

typedef enum { READ_TRACE, READ_MAPS, SYMBOLIZE, WRITE } stage;

typedef struct {
  tc_env *env;
  stage stage;
  tc_profile_selection selection;
  tc_profiles *profiles;
  tc_frame_naming naming;
  tc_proguard *maps;
  // NULL unless the host has binaries.
  tc_symbolizer *symbolizer;
  tc_profile_files *files;
} profiler;

static void read_names(void *state, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  (void)time;
  tc_frame_naming *naming = state;
  if (!sequence) return;
  tc_symbol_lines_add_packet(&naming->symbols, packet);
  tc_deobfuscation_add_packet(naming->deobfuscation, packet);
}

static void *create(tc_env *env) {
  profiler *self = TC_NEW(env->ctx, profiler);
  if (!self) return NULL;
  env->reading_share = 0.6;
  self->env = env;
  self->selection = tc_profile_selection_take(&env->options);
  self->naming.has_annotations = tc_option_flag(&env->options, "annotations", true);
  self->maps = tc_proguard_create(env);
  self->profiles = tc_profiles_create(env, &self->selection.filter, read_names, &self->naming);
  if (!self->profiles) return NULL;
  self->naming.symbols.catalog = &self->profiles->catalog;
  self->naming.deobfuscation = tc_deobfuscation_create(&self->profiles->catalog);
  if (tc_option_flag(&env->options, "symbolize", false)) {
    self->symbolizer = tc_symbolizer_create(env, &self->profiles->stacks, &self->naming.symbols);
  }
  return self;
}

static tc_step read_maps(profiler *self) {
  for (;;) {
    tc_proguard_event event = tc_proguard_next(self->maps);
    if (event.kind == TC_PROGUARD_STEP) return event.step;
    if (event.kind == TC_PROGUARD_CLASS) {
      tc_deobfuscation_add_late_class(self->naming.deobfuscation, event.package, event.message);
    }
  }
}

static tc_step run_stage(profiler *self) {
  switch (self->stage) {
    case READ_TRACE: return tc_profiles_step(self->profiles);
    case READ_MAPS: return read_maps(self);
    case SYMBOLIZE: return self->symbolizer ? tc_symbolizer_step(self->symbolizer) : TC_STEP_DONE;
    default: return tc_profile_files_step(self->files);
  }
}

static tc_step step(void *state) {
  profiler *self = state;
  tc_step next = run_stage(self);
  if (next != TC_STEP_DONE || self->stage == WRITE || tc_failed(self->env->ctx)) return next;
  if (self->stage == READ_TRACE) tc_profile_selection_apply(&self->selection, &self->profiles->catalog);
  if (++self->stage == WRITE) self->files = tc_profile_files_create(self->profiles, &self->naming);
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_profile = {"profile", create, step};
