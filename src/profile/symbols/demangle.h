// C++ names as they are written in source.
#pragma once

#include "base/buffer.h"

// A longer name stays as it is. The demangler recurses as deep as a name is long, and 3,000 bytes can overflow the
// stack of a Worker in Chromium. GNU's demangler has this same limit.
enum { TC_MAX_MANGLED_BYTES = 1024 };

// Gives `name` itself unless it is an Itanium name that parses. Otherwise the result is in `scratch`.
tc_str tc_demangle(tc_buf *scratch, tc_str name);
