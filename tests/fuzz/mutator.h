// Changes one field of a trace and keeps every length around it right, which changing bytes almost never does.
#pragma once

#include "base/context.h"

// For the fuzzer's own buffers.
extern const tc_host fuzz_host;

// Works in place, and returns the new size.
size_t fuzz_mutate_trace(uint8_t *data, size_t size, size_t max_size, unsigned seed);

// libFuzzer's own mutation of bytes.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
