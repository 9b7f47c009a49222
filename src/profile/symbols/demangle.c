#include "profile/symbols/demangle.h"

#include <stdlib.h>

// From the C++ runtime, whose header is not C.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

tc_str tc_demangle(tc_buf *scratch, tc_str name) {
  if (!tc_str_starts_with(name, TC_STR("_Z")) || name.size > TC_MAX_MANGLED_BYTES || tc_str_find(name, 0) < name.size) {
    return name;
  }
  scratch->size = 0;
  tc_buf_put(scratch, name);
  char *demangled = __cxa_demangle(tc_buf_c_string(scratch), NULL, NULL, NULL);
  if (!demangled) return name;
  scratch->size = 0;
  tc_buf_put(scratch, tc_str_of(demangled));
  free(demangled);
  return tc_buf_view(scratch);
}
