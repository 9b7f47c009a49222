// A trace in Perfetto's own format, whole or cut.
#include "modes/mode.h"
#include "modes/to_protobuf.h"

static void *create(tc_env *env) { return tc_to_protobuf_create(env, (tc_split){0}); }

const tc_mode tc_mode_pftrace = {"pftrace", create, tc_to_protobuf_step};
