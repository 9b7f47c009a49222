// Runs one job again and again, with a fault at each place in turn, and prints the places of each outcome.
//   faults allocation|storage|cut OPTIONS_JSON FILE
// An outcome is an error code, "same" for the output of a run without faults, and "warned" or "silent" for another.
#include <stdlib.h>

#include "../native/host.h"

static void record_outcome(cJSON *outcomes, test_run *run, uint64_t place, uint64_t right_hash) {
  const char *outcome = "same";
  cJSON *error = NULL;
  if (test_run_job(run) == TC_STEP_FAILED) {
    error = cJSON_Parse(run->message);
    outcome = error ? cJSON_GetStringValue(cJSON_GetObjectItem(error, "code")) : "no job";
  } else if (run->output_hash != right_hash) {
    outcome = strstr(run->message, "\"warnings\":[]") ? "silent" : "warned";
  }
  cJSON *places = cJSON_GetObjectItem(outcomes, outcome);
  cJSON_AddItemToArray(places ? places : cJSON_AddArrayToObject(outcomes, outcome), cJSON_CreateNumber((double)place));
  cJSON_Delete(error);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  const test_run plain = {.options_json = argv[2], .input = test_read_file(argv[3]), .chunk_bytes = 1024};
  test_run right = plain;
  if (test_run_job(&right) != TC_STEP_DONE) {
    fputs(right.message, stderr);
    abort();
  }
  bool is_cut = strcmp(argv[1], "cut") == 0, is_storage = strcmp(argv[1], "storage") == 0;
  uint64_t count = is_cut ? plain.input.size : is_storage ? right.storage_calls : right.allocations;
  cJSON *outcomes = cJSON_CreateObject();
  for (uint64_t place = 0; place < count; place++) {
    test_run run = plain;
    if (is_cut) {
      run.input.size = place;
    } else {
      *(is_storage ? &run.failing_storage_call : &run.failing_allocation) = place + 1;
    }
    record_outcome(outcomes, &run, place, right.output_hash);
  }
  char *text = cJSON_PrintUnformatted(outcomes);
  puts(text);
  cJSON_free(text);
  cJSON_Delete(outcomes);
  free((void *)plain.input.data);
  return 0;
}
