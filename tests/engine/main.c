// The engine as a native program, for sanitizers and profilers. The requests come on stdin.
//   engine-native CHUNK_BYTES           responses on stdout
//   engine-native CHUNK_BYTES starve    runs again with each allocation failing in turn, and prints their number
#include <inttypes.h>
#include <stdlib.h>

#include "stream.h"

enum { READ_BYTES = 16 << 20 };

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  uint8_t *data = NULL;
  size_t size = 0;
  while (!feof(stdin)) {
    uint8_t *larger = realloc(data, size + READ_BYTES);
    if (!larger || ferror(stdin)) abort();
    data = larger;
    size += fread(data + size, 1, READ_BYTES, stdin);
  }
  const test_stream plain = {{data, size}, strtoul(argv[1], NULL, 10), argc > 2 ? NULL : stdout};
  test_stream whole = plain;
  test_run_stream(&whole);
  for (uint64_t failing = 1; argc > 2 && failing <= whole.allocations; failing++) {
    test_stream starved = plain;
    starved.failing_allocation = failing;
    test_run_stream(&starved);
  }
  if (argc > 2) printf("%" PRIu64 "\n", whole.allocations);
  free(data);
  return 0;
}
