// The profiles that the mode "profile" would write, as `profiles` in the report.
#include "modes/mode.h"
#include "profile/reader.h"

typedef struct {
  tc_env *env;
  tc_profile_reader *reader;
} lister;

static void *create(tc_env *env) {
  lister *self = TC_NEW(env->ctx, lister);
  if (self) *self = (lister){env, tc_profile_reader_create(env, NULL)};
  return self;
}

static tc_step step(void *state) {
  lister *self = state;
  tc_step next = tc_profile_reader_step(self->reader);
  if (next != TC_STEP_DONE) return next;
  cJSON *list = tc_profiles_describe_all(self->reader->profiles);
  if (!cJSON_AddItemToObject(self->env->report, "profiles", list)) cJSON_Delete(list);
  return TC_STEP_DONE;
}

const tc_mode tc_mode_list_profiles = {"list_profiles", create, step};
