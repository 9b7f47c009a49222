// The core as a native program, for sanitizers and profilers.
//   traceconv-native OPTIONS_JSON FILE [CHUNK_BYTES]    output on stdout, the report or error on stderr
#include <stdlib.h>

#include "host.h"

static tc_str read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) abort();
  size_t size = (size_t)ftell(file);
  uint8_t *data = malloc(size + 1);
  rewind(file);
  if (!data || fread(data, 1, size, file) != size) abort();
  fclose(file);
  return (tc_str){data, size};
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  test_run run = {.options_json = argv[1],
                  .input = read_file(argv[2]),
                  .chunk_bytes = argc > 3 ? strtoul(argv[3], NULL, 10) : 1 << 20,
                  .output = stdout,
                  .messages = stderr};
  tc_step step = test_run_job(&run);
  free((void *)run.input.data);
  return step == TC_STEP_DONE ? 0 : 1;
}
