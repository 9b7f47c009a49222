// Tells which Android app a file of code belongs to.
#pragma once

#include "base/str.h"

// `path` is a mapping's name or a class's location. Empty if it does not say.
tc_str tc_package_of_path(tc_str path);
