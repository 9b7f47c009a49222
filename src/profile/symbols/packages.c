#include "profile/symbols/packages.h"

#include "base/words.h"

// Preinstalled apps lie in a folder named for the app, not for its package.
static const struct {
  const char *folder, *package;
} PREINSTALLED[] = {
    {"app/LatinIMEGooglePrebuilt/", "com.google.android.inputmethod.latin"},
    {"app/Maps/", "com.google.android.apps.maps"},
    {"app/MatchMaker", "com.google.android.as"},
    {"app/NexusLauncherRelease/", "com.google.android.apps.nexuslauncher"},
    {"app/Phonesky/", "com.android.vending"},
    {"app/Photos/", "com.google.android.apps.photos"},
    {"app/PrebuiltBugle/", "com.google.android.apps.messaging"},
    {"app/PrebuiltGmail/", "com.google.android.gm"},
    {"app/PrebuiltGmsCore", "com.google.android.gms"},
    {"app/SettingsGoogle/", "com.android.settings"},
    {"app/SystemUIGoogle/", "com.android.systemui"},
    {"app/Velvet/", "com.google.android.googlequicksearchbox"},
    {"app/WellbeingPrebuilt/", "com.google.android.apps.wellbeing"},
};

tc_str tc_package_of_path(tc_str path) {
  const tc_str in_memory = TC_STR("dex extracted in memory from ");
  size_t prefix = tc_str_search(path, in_memory);
  if (prefix < path.size) path = tc_str_skip(path, prefix + in_memory.size);
  if (tc_take_prefix(&path, TC_STR("/data/app/"))) {
    if (tc_str_starts_with(path, TC_STR("~~"))) tc_str_split(&path, '/');
    tc_str folder = tc_str_split(&path, '/');
    return tc_str_find(folder, '-') < folder.size ? tc_str_split(&folder, '-') : TC_STR("");
  }
  tc_str from_app = tc_str_skip(path, tc_str_search(path, TC_STR("app/")));
  for (size_t index = 0; index < TC_COUNT_OF(PREINSTALLED); index++) {
    if (tc_str_starts_with(from_app, tc_str_of(PREINSTALLED[index].folder)))
      return tc_str_of(PREINSTALLED[index].package);
  }
  return TC_STR("");
}
