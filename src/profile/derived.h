// Profiles that are made of several in the catalog, which must be finished.
#pragma once

#include "profile/catalog.h"

// Before the selection: excludes all but the dumps at `to_ns` of the processes that have one at `from_ns` too, and
// leaves in them only what was added in between.
void tc_profiles_subtract(tc_catalog *catalog, int64_t from_ns, int64_t to_ns);
// After the selection: makes one profile of the selected CPU profiles of each kind, whose samples must have owners.
void tc_profiles_combine(tc_catalog *catalog);
