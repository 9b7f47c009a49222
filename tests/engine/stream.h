// Runs a stream of requests through a new engine, for native tests and fuzzers. It can fail on purpose.
#pragma once

#include <stdio.h>

#include "base/str.h"

typedef struct {
  tc_str requests;
  size_t chunk_bytes;
  // NULL discards the responses.
  FILE *responses;
  // The allocation of the engine's own that fails, counting from 1; 0 for none.
  uint64_t failing_allocation;
  // Queries are interrupted once all together have been asked this often whether to stop, or have sent this many
  // frames; 0 for never.
  uint64_t max_work;

  // Set by the run.
  uint64_t allocations;
  uint64_t work;
} test_stream;

void test_run_stream(test_stream *stream);
