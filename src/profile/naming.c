#include "profile/naming.h"

static void read_names(void *state, const tc_packet *packet, tc_sequence *sequence, tc_time time) {
  (void)time;
  tc_frame_naming *naming = state;
  if (!sequence) return;
  tc_symbol_lines_add_packet(&naming->symbols, packet);
  tc_deobfuscation_add_packet(naming->deobfuscation, packet);
}

tc_profiles *tc_frame_naming_start(tc_frame_naming *naming, tc_env *env, const tc_profile_filter *filter) {
  naming->has_annotations = tc_option_flag(&env->options, "annotations", true);
  naming->maps = tc_proguard_create(env);
  tc_profiles *profiles = tc_profiles_create(env, filter, read_names, naming);
  if (!profiles) return NULL;
  naming->symbols.catalog = &profiles->catalog;
  naming->deobfuscation = tc_deobfuscation_create(&profiles->catalog);
  if (tc_option_flag(&env->options, "symbolize", false)) {
    naming->symbolizer = tc_symbolizer_create(env, &profiles->stacks, &naming->symbols);
  }
  return profiles;
}

static tc_step read_maps(tc_frame_naming *naming) {
  for (;;) {
    tc_proguard_event event = tc_proguard_next(naming->maps);
    if (event.kind == TC_PROGUARD_STEP) return event.step;
    if (event.kind == TC_PROGUARD_CLASS) {
      tc_deobfuscation_add_late_class(naming->deobfuscation, event.package, event.message);
    }
  }
}

tc_step tc_frame_naming_step(tc_frame_naming *naming) {
  if (naming->has_read_maps) return naming->symbolizer ? tc_symbolizer_step(naming->symbolizer) : TC_STEP_DONE;
  tc_step step = read_maps(naming);
  naming->has_read_maps = step == TC_STEP_DONE;
  return naming->has_read_maps ? TC_STEP_BUSY : step;
}
