// Kernel events as the kernel's own text.
#include "modes/mode.h"
#include "output/systrace/file.h"
#include "pipeline/driver.h"

static void *create(tc_env *env) { return tc_driver_create(env, &(tc_driver_setup){&tc_systrace_file, &env->output}); }

const tc_mode tc_mode_systrace = {"systrace", create, tc_driver_step};
