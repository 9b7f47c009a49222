// Compiled for size.
#include "pipeline/sources.h"

#include "base/limits.h"
#include "base/words.h"
#include "input/manifest.h"

static const tc_anomaly UNREADABLE = {"unreadable_member",
                                      "further traces of the archive that cannot be read, skipped"};

struct tc_sources {
  tc_env *env;
  tc_origins *origins;
  tc_source_reader reader;
  enum { OPENING, READING_MANIFEST, READING_TRACE, LEAVING, FINISHED } stage;
  tc_buf manifest;
  bool has_read_any;
  // Why the first source that could not be read was not, in case none can be.
  tc_status first_status;
  const char *first_error;
};

tc_sources *tc_sources_create(tc_env *env, tc_origins *origins, tc_source_reader reader) {
  tc_sources *self = TC_NEW(env->ctx, tc_sources);
  if (!self) return NULL;
  *self = (tc_sources){env, origins, reader, .manifest = tc_buf_make(env->ctx)};
  tc_origins_take_options(origins, &env->options);
  if (env->input) tc_input_take_members(env->input);
  return self;
}

static tc_step finish(tc_sources *self) {
  tc_ctx *ctx = self->env->ctx;
  ctx->subject = NULL;
  ctx->names_subjects = self->origins->sources.count > 1;
  self->stage = FINISHED;
  if (!self->has_read_any && self->first_error) tc_fail(ctx, self->first_status, "%s", self->first_error);
  if (!self->has_read_any) tc_input_refuse(self->env->input);
  return TC_STEP_DONE;
}

static tc_step open_source(tc_sources *self) {
  tc_input *input = self->env->input;
  if (tc_input_open(input) != TC_INPUT_READY) return tc_input_is_pausing(input) ? TC_STEP_BUSY : TC_STEP_NEED_INPUT;
  const char *name = tc_input_member_name(input);
  if (!tc_input_window(input).size) return finish(self);
  if (name && tc_sniff_is_manifest(tc_input_window(input))) {
    self->stage = READING_MANIFEST;
  } else if (tc_origins_add_source(self->origins, name ? name : "")) {
    self->stage = READING_TRACE;
    self->reader.start(self->reader.self);
  }
  return TC_STEP_BUSY;
}

// Takes all that is in the window. Returns TC_STEP_DONE at the end of the member.
static tc_step pass_window(tc_input *input) {
  tc_input_consume(input, tc_input_window(input).size);
  switch (tc_input_fill(input)) {
    case TC_INPUT_READY: return TC_STEP_BUSY;
    case TC_INPUT_STARVED: return TC_STEP_NEED_INPUT;
    default: return TC_STEP_DONE;
  }
}

// Its paths count from its own folder, or inner archive.
static tc_step read_manifest(tc_sources *self) {
  tc_input *input = self->env->input;
  tc_buf_put(&self->manifest, tc_input_window(input));
  if (self->manifest.size > TC_MAX_MANIFEST_BYTES) {
    tc_fail(self->env->ctx, TC_OVER_LIMIT, "the manifest is bigger than the limit of %d MiB",
            TC_MAX_MANIFEST_BYTES >> 20);
    return TC_STEP_FAILED;
  }
  tc_step step = pass_window(input);
  if (step != TC_STEP_DONE) return step;
  tc_str name = tc_str_of(tc_input_member_name(input));
  size_t slash = tc_find_last(name, '/');
  tc_manifest_read(self->origins, tc_buf_view(&self->manifest), tc_str_first(name, slash < name.size ? slash + 1 : 0));
  tc_buf_free(&self->manifest);
  self->stage = LEAVING;
  return TC_STEP_BUSY;
}

static void skip_unreadable(tc_sources *self) {
  tc_ctx *ctx = self->env->ctx;
  tc_status status = ctx->status;
  tc_forgive(ctx);
  if (!self->first_error) {
    self->first_status = status;
    self->first_error = tc_origins_keep(self->origins, tc_str_of(ctx->error));
  }
  tc_tell(ctx, &UNREADABLE, "skipped, since %s", ctx->error);
  if (self->reader.abandon) self->reader.abandon(self->reader.self);
  self->stage = LEAVING;
}

static tc_step read_trace(tc_sources *self) {
  tc_ctx *ctx = self->env->ctx;
  bool is_member = tc_input_member_name(self->env->input);
  tc_step step = self->reader.step(self->reader.self);
  if (is_member && (ctx->status == TC_BAD_FORMAT || ctx->status == TC_MALFORMED)) {
    skip_unreadable(self);
    return TC_STEP_BUSY;
  }
  if (step != TC_STEP_DONE) return step;
  self->has_read_any = true;
  self->stage = LEAVING;
  return is_member ? TC_STEP_BUSY : finish(self);
}

static tc_step leave_member(tc_sources *self) {
  tc_step step = pass_window(self->env->input);
  if (step != TC_STEP_DONE) return step;
  self->stage = OPENING;
  return tc_input_next_member(self->env->input) ? TC_STEP_BUSY : finish(self);
}

tc_step tc_sources_step(tc_sources *self) {
  switch (self->stage) {
    case OPENING: return open_source(self);
    case READING_MANIFEST: return read_manifest(self);
    case READING_TRACE: return read_trace(self);
    case LEAVING: return leave_member(self);
    default: return TC_STEP_DONE;
  }
}
