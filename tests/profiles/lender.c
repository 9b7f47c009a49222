// A native host that lends files to a job, as both its binaries and its maps, and can mistreat the job.
//   lender run|starve|corrupt OPTIONS_JSON TRACE [FILE...]
// `run` prints the output and the report. `starve` fails each allocation in turn. `corrupt` changes each byte of the
// first FILE, or else of TRACE, and cuts it there. These two print how many runs succeeded, and how many failed.
// $SYMBOLIZER_OUTPUT is the answer of llvm-symbolizer.
#include <stdlib.h>

#include "../native/host.h"

enum { MAX_FILES = 16 };

static bool succeeds(test_run run) { return test_run_job(&run) == TC_STEP_DONE; }

// `victim` is the run's input, or one of its lent files.
static void corrupt(const test_run *run, tc_str *victim, int outcomes[2]) {
  uint8_t *bytes = (uint8_t *)victim->data;
  for (size_t at = 0, size = victim->size; at < size; at++) {
    static const uint8_t FLIPS[] = {0x01, 0xff};
    for (size_t flip = 0; flip < TC_COUNT_OF(FLIPS); flip++) {
      bytes[at] ^= FLIPS[flip];
      outcomes[succeeds(*run)]++;
      bytes[at] ^= FLIPS[flip];
    }
    victim->size = at;
    outcomes[succeeds(*run)]++;
    victim->size = size;
  }
}

int main(int argc, char **argv) {
  if (argc < 4 || argc > 4 + MAX_FILES) return 2;
  bool prints = strcmp(argv[1], "run") == 0;
  tc_str files[MAX_FILES];
  test_run run = {.options_json = argv[2],
                  .input = test_read_file(argv[3]),
                  .chunk_bytes = 1 << 20,
                  .output = prints ? stdout : NULL,
                  .messages = prints ? stderr : NULL,
                  .lent_files = files,
                  .lent_count = (size_t)argc - 4,
                  .symbolizer_output = getenv("SYMBOLIZER_OUTPUT")};
  for (size_t index = 0; index < run.lent_count; index++) files[index] = test_read_file(argv[4 + index]);
  test_run whole = run;
  tc_step step = test_run_job(&whole);
  int outcomes[2] = {0};
  if (strcmp(argv[1], "corrupt") == 0) corrupt(&run, run.lent_count ? files : &run.input, outcomes);
  if (strcmp(argv[1], "starve") == 0) {
    while (++run.failing_allocation <= whole.allocations) outcomes[succeeds(run)]++;
  }
  if (!prints) printf("{\"succeeded\":%d,\"failed\":%d}\n", outcomes[true], outcomes[false]);
  for (size_t index = 0; index < run.lent_count; index++) free((void *)files[index].data);
  free((void *)run.input.data);
  return step != TC_STEP_DONE;
}
