// A trace as numbered files in Perfetto's own format, by time or by size. The report lists them as "pieces".
#include "modes/mode.h"
#include "modes/to_protobuf.h"

static void *create(tc_env *env) {
  int64_t every_ns = tc_option_duration(&env->options, "every", -1);
  uint64_t max_bytes = (uint64_t)tc_option_size(&env->options, "maxSize", 0);
  if (!every_ns) tc_option_refuse(&env->options, "every", "longer than no time");
  if (every_ns < 0 && !max_bytes) tc_fail(env->ctx, TC_BAD_OPTION, "split needs the option every, or a greatest size");
  return tc_to_protobuf_create(env, (tc_split){TC_MAX(every_ns, 0), max_bytes});
}

const tc_mode tc_mode_split = {"split", create, tc_to_protobuf_step};
