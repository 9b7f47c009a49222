// C++ and Rust names as they are written in source.
#pragma once

#include "base/buffer.h"

// A longer C++ name stays as it is. Its parser recurses as deep as a name is long, and 3,000 bytes can overflow the
// stack of a Worker in Chromium. GNU's demangler has this same limit.
enum { TC_MAX_MANGLED_BYTES = 1024 };
// A mangled name refers back to its own parts, and so can double with every few bytes. One that would grow more than
// this stays as it is, which also bounds the time.
enum { TC_MAX_DEMANGLED_GROWTH = 128 };

// Gives `name` itself unless it is a mangled name that parses. Otherwise the result is in `scratch`.
tc_str tc_demangle(tc_buf *scratch, tc_str name);
