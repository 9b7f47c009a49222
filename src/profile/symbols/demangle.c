#include "profile/symbols/demangle.h"

#include <stdlib.h>

#include "profile/symbols/demangle_cpp.h"
#include "profile/symbols/demangle_rust.h"

static bool demangle_cpp(tc_buf *out, tc_str name, size_t max_bytes) {
  if (!tc_str_starts_with(name, TC_STR("_Z")) || name.size > TC_MAX_MANGLED_BYTES) return false;
  char *demangled = tc_demangle_cpp((const char *)name.data, name.size, max_bytes);
  if (!demangled) return false;
  tc_buf_put(out, tc_str_of(demangled));
  free(demangled);
  return true;
}

tc_str tc_demangle(tc_buf *scratch, tc_str name) {
  if (tc_str_find(name, 0) < name.size) return name;
  size_t max_bytes = TC_MIN(name.size, TC_MAX_MANGLED_BYTES) * TC_MAX_DEMANGLED_GROWTH;
  scratch->size = 0;
  bool is_demangled = tc_str_starts_with(name, TC_STR("_R"))
                          ? tc_demangle_rust(scratch, name, max_bytes)
                          : tc_demangle_legacy_rust(scratch, name) || demangle_cpp(scratch, name, max_bytes);
  return is_demangled ? tc_buf_view(scratch) : name;
}
