// A host for the core in native tests and fuzzers: it runs one job from memory, and can fail on purpose.
#pragma once

#include <stdio.h>

#include "modes/job.h"

typedef struct {
  const char *options_json;
  tc_str input;
  size_t chunk_bytes;
  // NULL discards the output. Named outputs follow each other, each after its message.
  FILE *output;
  // Gets the report or the error, if not NULL.
  FILE *messages;
  // Offered to the job as both its binaries and its maps.
  const tc_str *lent_files;
  size_t lent_count;
  // The answer of llvm-symbolizer, if not NULL.
  const char *symbolizer_output;
  // The allocation and the storage call that fail, counting from 1; 0 for none.
  uint64_t failing_allocation;
  uint64_t failing_storage_call;

  // Set by the run.
  uint64_t allocations;
  uint64_t storage_calls;
  uint64_t output_hash;
  FILE *storage;
  char message[TC_MAX_MESSAGE_BYTES];  // The start of the report or the error
} test_run;

// Returns TC_STEP_DONE or TC_STEP_FAILED.
tc_step test_run_job(test_run *run);

// Free its data. Aborts on failure.
tc_str test_read_file(const char *path);
