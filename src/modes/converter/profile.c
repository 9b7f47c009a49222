// Heap dumps, CPU samples and Java heap graphs as pprof files.
#include "modes/mode.h"
#include "profile/files.h"
#include "profile/selection.h"
#include "profile/symbols/proguard.h"
#include "profile/symbols/symbolizer.h"

typedef enum { READ_TRACE, READ_MAPS, SYMBOLIZE, WRITE } stage;

typedef struct {
  tc_env *env;
  stage stage;
  tc_profile_selection selection;
  bool has_annotations;
  tc_profile_reader *reader;
  tc_proguard *maps;
  // NULL unless the host has binaries.
  tc_symbolizer *symbolizer;
  tc_profile_files *files;
} profiler;

static void *create(tc_env *env) {
  profiler *self = TC_NEW(env->ctx, profiler);
  if (!self) return NULL;
  env->reading_share = 0.6;
  self->env = env;
  self->selection = tc_profile_selection_take(&env->options);
  self->has_annotations = tc_option_flag(&env->options, "annotations", true);
  self->maps = tc_proguard_create(env);
  self->reader = tc_profile_reader_create(env, &self->selection.filter);
  if (self->reader && tc_option_flag(&env->options, "symbolize", false)) {
    self->symbolizer = tc_symbolizer_create(env, &self->reader->profiles->stacks, &self->reader->symbols);
  }
  return self;
}

static tc_step read_maps(profiler *self) {
  for (;;) {
    tc_proguard_event event = tc_proguard_next(self->maps);
    if (event.kind == TC_PROGUARD_STEP) return event.step;
    if (event.kind == TC_PROGUARD_CLASS) {
      tc_deobfuscation_add_late_class(self->reader->deobfuscation, event.package, event.message);
    }
  }
}

static tc_step run_stage(profiler *self) {
  switch (self->stage) {
    case READ_TRACE: return tc_profile_reader_step(self->reader);
    case READ_MAPS: return read_maps(self);
    case SYMBOLIZE: return self->symbolizer ? tc_symbolizer_step(self->symbolizer) : TC_STEP_DONE;
    default: return tc_profile_files_step(self->files);
  }
}

static tc_step step(void *state) {
  profiler *self = state;
  tc_step next = run_stage(self);
  if (next != TC_STEP_DONE || self->stage == WRITE || tc_failed(self->env->ctx)) return next;
  if (self->stage == READ_TRACE) tc_profile_selection_apply(&self->selection, &self->reader->profiles->catalog);
  if (++self->stage == WRITE) self->files = tc_profile_files_create(self->env, self->reader, self->has_annotations);
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_profile = {"profile", create, step};
