// Rust's two manglings. Neither function shows the hashes that tell crates and instances apart.
#pragma once

#include "base/buffer.h"

// Appends a name that starts with _R, as LLVM prints it. False if it does not parse, or is longer than `max_bytes`.
bool tc_demangle_rust(tc_buf *out, tc_str name, size_t max_bytes);

// Appends a name in the older form, which passes for C++: _ZN, a path, a hash and E. It also takes what a C++ demangler
// has made of such a name. False, with nothing appended, for any other.
bool tc_demangle_legacy_rust(tc_buf *out, tc_str name);
