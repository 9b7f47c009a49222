// The core as a native program, for sanitizers and profilers.
//   traceconv-native OPTIONS_JSON FILE [CHUNK_BYTES]    output on stdout, the report or error on stderr
#include <stdlib.h>

#include "host.h"

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  test_run run = {.options_json = argv[1],
                  .input = test_read_file(argv[2]),
                  .chunk_bytes = argc > 3 ? strtoul(argv[3], NULL, 10) : 1 << 20,
                  .output = stdout,
                  .messages = stderr};
  tc_step step = test_run_job(&run);
  free((void *)run.input.data);
  return step == TC_STEP_DONE ? 0 : 1;
}
