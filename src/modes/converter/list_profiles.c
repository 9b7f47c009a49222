// The profiles that the mode "profile" would write, as `profiles` in the report.
#include "modes/mode.h"
#include "profile/profiles.h"

static void *create(tc_env *env) { return tc_profiles_create(env, NULL, NULL, NULL); }

static tc_step step(void *profiles) {
  tc_step next = tc_profiles_step(profiles);
  if (next == TC_STEP_DONE) tc_profiles_report(profiles);
  return next;
}

const tc_mode tc_mode_list_profiles = {"list_profiles", create, step};
