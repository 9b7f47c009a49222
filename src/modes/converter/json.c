// Trace Event JSON. The portable flavour has slices and counters in place of the kernel's text.
#include "modes/mode.h"
#include "pipeline/convert.h"

static void *create(tc_env *env) {
  bool is_portable = tc_option_choice(&env->options, "flavor", "default|portable", 0);
  return tc_conversion_create(env, &tc_writer_json, &env->output, is_portable);
}

const tc_mode tc_mode_json = {"json", create, tc_conversion_step};
