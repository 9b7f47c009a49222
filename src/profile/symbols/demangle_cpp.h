// Itanium C++ names, within a limit.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// The caller frees the result. NULL if the name does not parse, or would be longer than `max_bytes`.
char *tc_demangle_cpp(const char *name, size_t size, size_t max_bytes);

#ifdef __cplusplus
}
#endif
