// Heap dumps, perf samples and Java heap graphs as pprof files. tools/export_profiles.c has all kinds and formats.
#include "modes/mode.h"
#include "profile/output/files.h"
#include "profile/output/pprof.h"
#include "profile/selection.h"

typedef enum { READ_TRACE, NAME_FRAMES, WRITE } stage;

typedef struct {
  tc_env *env;
  stage stage;
  tc_profile_selection selection;
  tc_profiles *profiles;
  tc_frame_naming naming;
  tc_profile_files *files;
} profiler;

static void *create(tc_env *env) {
  profiler *self = TC_NEW(env->ctx, profiler);
  if (!self) return NULL;
  env->reading_share = 0.6;
  self->env = env;
  self->selection = tc_profile_selection_take(&env->options);
  self->profiles = tc_frame_naming_start(&self->naming, env, &self->selection.filter);
  return self;
}

static tc_step step(void *state) {
  profiler *self = state;
  if (self->stage == WRITE) return tc_profile_files_step(self->files);
  tc_step next = self->stage == READ_TRACE ? tc_profiles_step(self->profiles) : tc_frame_naming_step(&self->naming);
  if (next != TC_STEP_DONE || tc_failed(self->env->ctx)) return next;
  if (self->stage++ == READ_TRACE) {
    tc_profile_selection_apply(&self->selection, &self->profiles->catalog);
  } else {
    tc_profile_writer *writer = tc_pprof_create(&self->profiles->stacks, &self->env->output);
    self->files = tc_profile_files_create(self->profiles, &self->naming, writer);
  }
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_profile = {"profile", create, step};
