// What Chrome calls its types of process and thread. Empty for an unknown type.
#pragma once

#include "base/str.h"

enum { TC_CHROME_RENDERER = 2, TC_CHROME_EXTENSION_RENDERER = 40 };

tc_str tc_chrome_process_name(uint64_t type);
tc_str tc_chrome_thread_name(uint64_t type);
