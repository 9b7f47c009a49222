// A native host that lends files to a job, as both its binaries and its maps, and can mistreat the job.
//   lender run|starve|corrupt OPTIONS_JSON TRACE [FILE...]
// `run` prints the output and the report. `starve` fails each allocation in turn. `corrupt` changes each byte of the
// first FILE, or else of TRACE, and cuts it there. These two print how many runs succeeded, and how many failed.
// $SYMBOLIZER_OUTPUT is the answer of llvm-symbolizer.
#include <stdio.h>
#include <stdlib.h>

#include "job/job.h"

enum { MAX_FILES = 16 };

typedef struct {
  const char *options_json;
  // The trace, and then the files.
  tc_str files[MAX_FILES + 1];
  int file_count;
  bool prints;
  uint64_t allocations, failing_allocation;
} lender;

static void *resize(void *user, void *block, size_t size) {
  lender *run = user;
  if (size) return ++run->allocations == run->failing_allocation ? NULL : realloc(block, size);
  free(block);
  return NULL;
}

static void feed(tc_job *job, tc_str bytes) {
  uint8_t *room = tc_job_room(job, bytes.size);
  if (!room) return;
  tc_copy(room, bytes.data, bytes.size);
  tc_job_feed(job, bytes.size);
}

static size_t number_in(const cJSON *question, const char *key) {
  return (size_t)cJSON_GetNumberValue(cJSON_GetObjectItem(question, key));
}

static void answer(const lender *run, tc_job *job) {
  cJSON *question = cJSON_Parse(tc_job_message(job));
  const char *kind = cJSON_GetStringValue(cJSON_GetObjectItem(question, "kind"));
  const char *symbolizer_output = getenv("SYMBOLIZER_OUTPUT");
  if (strcmp(kind, "read") == 0) {
    tc_str file = run->files[1 + number_in(question, "index")];
    feed(job, tc_str_first(tc_str_skip(file, number_in(question, "offset")), number_in(question, "size")));
  } else if (strcmp(kind, "binaries") == 0) {
    for (int index = 1; index < run->file_count; index++) {
      char item[128];
      snprintf(item, sizeof item, "%c{\"name\":\"symbol file %d\",\"size\":%zu,\"isChosen\":true}",
               index > 1 ? ',' : '[', index, run->files[index].size);
      feed(job, tc_str_of(item));
    }
    feed(job, TC_STR("]"));
  } else if (symbolizer_output) {
    feed(job, tc_str_of(symbolizer_output));
  }
  cJSON_Delete(question);
}

static void print(tc_str bytes) {
  if (fwrite(bytes.data, 1, bytes.size, stdout) != bytes.size) abort();
}

static bool run_job(lender *run) {
  run->allocations = 0;
  tc_job *job = tc_job_create(&(tc_host){.user = run, .resize = resize}, run->options_json);
  if (!job) return false;
  tc_str input = run->files[0];
  tc_step step;
  while ((step = tc_job_step(job)) != TC_STEP_DONE && step != TC_STEP_FAILED) {
    if (step == TC_STEP_NEED_INPUT) {
      feed(job, input);
      input.size = 0;
    }
    if (step == TC_STEP_ASK) answer(run, job);
    if (step == TC_STEP_FILE && run->prints) print(tc_str_of(tc_job_message(job)));
    if (step == TC_STEP_OUTPUT && run->prints) print(tc_job_output(job));
  }
  if (run->prints) fprintf(stderr, "%s\n", tc_job_message(job));
  tc_job_destroy(job);
  return step == TC_STEP_DONE;
}

static void corrupt(lender *run, int outcomes[2]) {
  tc_str *victim = &run->files[run->file_count > 1];
  uint8_t *bytes = (uint8_t *)victim->data;
  for (size_t at = 0, size = victim->size; at < size; at++) {
    static const uint8_t FLIPS[] = {0x01, 0xff};
    for (size_t flip = 0; flip < TC_COUNT_OF(FLIPS); flip++) {
      bytes[at] ^= FLIPS[flip];
      outcomes[run_job(run)]++;
      bytes[at] ^= FLIPS[flip];
    }
    victim->size = at;
    outcomes[run_job(run)]++;
    victim->size = size;
  }
}

static tc_str load(const char *path) {
  enum { MAX_BYTES = 16 << 20 };
  FILE *file = fopen(path, "rb");
  uint8_t *data = malloc(MAX_BYTES);
  if (!file || !data) abort();
  tc_str content = {data, fread(data, 1, MAX_BYTES, file)};
  fclose(file);
  return content;
}

int main(int argc, char **argv) {
  if (argc < 4 || argc > 4 + MAX_FILES) return 2;
  lender run = {.options_json = argv[2], .file_count = argc - 3, .prints = strcmp(argv[1], "run") == 0};
  for (int index = 0; index < run.file_count; index++) run.files[index] = load(argv[3 + index]);
  bool succeeds = run_job(&run);
  int outcomes[2] = {0};
  if (strcmp(argv[1], "corrupt") == 0) corrupt(&run, outcomes);
  if (strcmp(argv[1], "starve") == 0) {
    for (uint64_t count = run.allocations; ++run.failing_allocation <= count;) outcomes[run_job(&run)]++;
  }
  if (!run.prints) printf("{\"succeeded\":%d,\"failed\":%d}\n", outcomes[true], outcomes[false]);
  for (int index = 0; index < run.file_count; index++) free((void *)run.files[index].data);
  return !succeeds;
}
