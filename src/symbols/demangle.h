// C++ names as they are written in source.
#pragma once

#include "base/buffer.h"

// The demangler recurses, as deep as a name is long. A longer name stays as it is.
enum { TC_MAX_MANGLED_BYTES = 4096 };

// Gives `name` itself unless it is an Itanium name that parses. Otherwise the result is in `scratch`.
tc_str tc_demangle(tc_buf *scratch, tc_str name);
