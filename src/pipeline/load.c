#include "pipeline/load.h"

static const tc_decoder *const DECODERS[] = {
    [TC_FORMAT_PERFETTO] = &tc_decoder_perfetto,
    [TC_FORMAT_JSON] = &tc_decoder_json,
    [TC_FORMAT_SYSTRACE] = &tc_decoder_systrace,
};

struct tc_loader {
  tc_decoder_setup setup;
  tc_packet_watcher watcher;
  const tc_decoder *decoder;
  void *decoder_state;
  bool has_decoded;
};

tc_loader *tc_loader_create(tc_env *env, tc_trace *trace, bool wants_events, const tc_packet_watcher *watcher) {
  tc_loader *loader = trace ? TC_NEW(env->ctx, tc_loader) : NULL;
  if (!loader) return NULL;
  if (watcher) loader->watcher = *watcher;
  loader->setup = (tc_decoder_setup){env->input, trace, wants_events, watcher ? &loader->watcher : NULL};
  return loader;
}

static tc_step choose_decoder(tc_loader *loader) {
  tc_input *input = loader->setup.input;
  tc_input_state state = tc_input_open(input);
  if (state != TC_INPUT_READY) return state == TC_INPUT_STARVED ? TC_STEP_NEED_INPUT : TC_STEP_FAILED;
  tc_format format = tc_input_format(input);
  loader->decoder = format < TC_COUNT_OF(DECODERS) ? DECODERS[format] : NULL;
  if (loader->decoder) {
    loader->decoder_state = loader->decoder->create(&loader->setup);
  } else {
    tc_input_refuse(input);
  }
  return TC_STEP_BUSY;
}

tc_step tc_loader_step(tc_loader *loader) {
  if (!loader->decoder) return choose_decoder(loader);
  tc_step step;
  if (tc_spool_relieve(loader->setup.trace->spool, &step)) return step;
  if (loader->has_decoded) return TC_STEP_DONE;
  step = loader->decoder->step(loader->decoder_state);
  loader->has_decoded = step == TC_STEP_DONE;
  return loader->has_decoded ? TC_STEP_BUSY : step;
}
