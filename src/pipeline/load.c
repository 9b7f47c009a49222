// Compiled for size.
#include "pipeline/load.h"

#include "pipeline/join.h"
#include "pipeline/sources.h"
#include "timeline/origins/switching.h"

struct tc_loader {
  tc_decoder_setup setup;
  tc_sources *sources;
  // Of the current source.
  const tc_decoder *decoder;
  void *decoder_state;
  bool has_decoded;
  tc_join join;
};

static void start_source(void *state) {
  static const tc_decoder *const DECODERS[] = {
      [TC_FORMAT_PERFETTO] = &tc_decoder_perfetto,
      [TC_FORMAT_JSON] = &tc_decoder_text,
      [TC_FORMAT_SYSTRACE] = &tc_decoder_text,
  };
  tc_loader *self = state;
  tc_format format = tc_input_format(self->setup.input);
  self->decoder = format < TC_COUNT_OF(DECODERS) ? DECODERS[format] : NULL;
  if (!self->decoder) {
    tc_input_refuse(self->setup.input);
  } else if (tc_trace_add_origin(self->setup.trace, 0)) {
    self->decoder_state = self->decoder->create(&self->setup);
  }
}

static tc_step decode(void *state) {
  tc_loader *self = state;
  return self->decoder->step(self->decoder_state);
}

static void abandon_source(void *state) {
  tc_trace *trace = ((tc_loader *)state)->setup.trace;
  for (uint32_t origin = TC_VEC_LAST(&trace->origins.sources).first_origin; origin < trace->origins.all.count;
       origin++) {
    tc_trace_resume_origin(trace, origin);
    for (int lane = 0; lane < TC_LANE_COUNT; lane++) tc_store_clear(trace->lanes[lane]);
    tc_store_clear(trace->waiting);
  }
}

tc_loader *tc_loader_create(tc_env *env, const tc_decoder_setup *setup) {
  tc_loader *self = TC_NEW(env->ctx, tc_loader);
  if (!self) return NULL;
  self->setup = *setup;
  self->sources =
      tc_sources_create(env, &setup->trace->origins, (tc_source_reader){self, start_source, decode, abandon_source});
  self->join = tc_join_make(setup->trace, &env->options);
  return self;
}

tc_step tc_loader_step(tc_loader *self) {
  tc_step step;
  if (tc_spool_relieve(self->setup.trace->spool, &step)) return step;
  if (self->has_decoded) return tc_join_step(&self->join);
  step = tc_sources_step(self->sources);
  self->has_decoded = step == TC_STEP_DONE;
  return self->has_decoded ? TC_STEP_BUSY : step;
}
