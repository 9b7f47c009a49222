// Kernel events as the kernel's own text.
#include "modes/mode.h"
#include "pipeline/convert.h"

static void *create(tc_env *env) { return tc_conversion_create(env, &tc_writer_systrace, &env->output, false); }

const tc_mode tc_mode_systrace = {"systrace", create, tc_conversion_step};
