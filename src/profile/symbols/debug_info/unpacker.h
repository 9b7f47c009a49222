// Appends a compressed section of an ELF file, zlib or zstd, to the host's storage, which must be open.
#pragma once

#include "profile/symbols/binary.h"

typedef struct tc_unpacker tc_unpacker;

// An old-style section is one named .zdebug_*. NULL when out of memory.
tc_unpacker *tc_unpacker_create(tc_host_file *file, const tc_binary_section *section, bool is_old_style);
tc_step tc_unpacker_step(tc_unpacker *unpacker);
// After TC_STEP_DONE. Frees it and returns how many bytes it stored. Sets `problem` if those are not all.
uint64_t tc_unpacker_finish(tc_unpacker *unpacker, const char **problem);
