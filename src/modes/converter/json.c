// Trace Event JSON. The portable flavour has slices and counters in place of the kernel's text.
#include "modes/mode.h"
#include "output/json/file.h"
#include "pipeline/driver.h"

static void *create(tc_env *env) {
  bool is_portable = tc_option_choice(&env->options, "flavor", "default|portable", 0);
  return tc_driver_create(env, &(tc_driver_setup){is_portable ? &tc_portable_json_file : &tc_json_file, &env->output});
}

const tc_mode tc_mode_json = {"json", create, tc_driver_step};
