#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "host.h"

#include <stdlib.h>

#include "modes/helper.h"

enum { MAX_RESULTS = 16 };

static void *resize(void *user, void *block, size_t size) {
  test_run *run = user;
  if (size) return ++run->allocations == run->failing_allocation ? NULL : realloc(block, size);
  free(block);
  return NULL;
}

static bool storage_append(void *user, const uint8_t *data, size_t size) {
  test_run *run = user;
  return ++run->storage_calls != run->failing_storage_call && fseek(run->storage, 0, SEEK_END) == 0 &&
         fwrite(data, 1, size, run->storage) == size;
}

static bool storage_read(void *user, uint64_t offset, uint8_t *data, size_t size) {
  test_run *run = user;
  return ++run->storage_calls != run->failing_storage_call && fseek(run->storage, (long)offset, SEEK_SET) == 0 &&
         fread(data, 1, size, run->storage) == size;
}

static void take_output(test_run *run, tc_str bytes) {
  if (run->output) {
    if (fwrite(bytes.data, 1, bytes.size, run->output) != bytes.size) abort();
    return;
  }
  for (size_t at = 0; at < bytes.size; at++)
    run->output_hash = (run->output_hash ^ bytes.data[at]) * 0x100000001b3U + 1;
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

static void answer_debug_info(const test_run *run, tc_job *job, cJSON *question) {
  cJSON_DeleteItemFromObject(question, "kind");
  cJSON_DeleteItemFromObject(question, "activity");
  cJSON_AddStringToObject(question, "mode", "debug_info");
  char *options = cJSON_PrintUnformatted(question), *output;
  size_t size;
  test_run inner = {options, .output = open_memstream(&output, &size), .lent_files = run->lent_files,
                    .lent_count = run->lent_count};
  bool is_done = test_run_job(&inner) == TC_STEP_DONE;
  fclose(inner.output);
  feed(job, is_done ? (tc_str){(const uint8_t *)output, size} : tc_str_of(inner.message));
  free(output);
  cJSON_free(options);
}

static void answer(const test_run *run, tc_job *job) {
  if (!run->lent_count) return;
  cJSON *question = cJSON_Parse(tc_job_message(job));
  const char *kind = cJSON_GetStringValue(cJSON_GetObjectItem(question, "kind"));
  if (strcmp(kind, "read") == 0) {
    tc_str file = run->lent_files[number_in(question, "index")];
    feed(job, tc_str_first(tc_str_skip(file, number_in(question, "offset")), number_in(question, "size")));
  } else if (strcmp(kind, "binaries") == 0) {
    for (size_t index = 0; index < run->lent_count; index++) {
      char item[128];
      snprintf(item, sizeof item, "%c{\"name\":\"symbol file %zu\",\"size\":%zu,\"isChosen\":true}", index ? ',' : '[',
               index + 1, run->lent_files[index].size);
      feed(job, tc_str_of(item));
    }
    feed(job, TC_STR("]"));
  } else if (strcmp(kind, "debugInfo") == 0) {
    answer_debug_info(run, job, question);
  } else if (run->symbolizer_output) {
    feed(job, tc_str_of(run->symbolizer_output));
  }
  cJSON_Delete(question);
}

// Stands in for helper Workers: it runs each task at once, and keeps the results that the job will ask for.
typedef struct {
  tc_helper *helper;
  uint32_t dice;
  struct {
    uint8_t *data;
    size_t size;
  } results[MAX_RESULTS];
  size_t asked, posted;
} test_helpers;

// A helper is idle for two steps of three, in no regular pattern.
static void offer_helper(test_helpers *helpers, tc_job *job) {
  helpers->dice = helpers->dice * 1664525 + 1013904223;
  tc_job_offer_helper(job, tc_job_wanted_helpers(job) && (helpers->dice >> 16) % 3);
}

static void run_task(test_run *run, test_helpers *helpers, tc_job *job) {
  static test_run never_fails;
  if (!helpers->helper) helpers->helper = tc_helper_create(&(tc_host){&never_fails, 0, resize});
  tc_str input = tc_job_output(job);
  tc_copy(tc_helper_room(helpers->helper, input.size), input.data, input.size);
  if (!tc_helper_run(helpers->helper, tc_job_task_kind(job), input.size)) abort();
  tc_str result = tc_helper_result(helpers->helper);
  if (tc_job_task_is_output(job)) {
    take_output(run, result);
    return;
  }
  size_t place = helpers->posted++ % MAX_RESULTS;
  helpers->results[place].data = realloc(helpers->results[place].data, result.size + 1);
  helpers->results[place].size = result.size;
  tc_copy(helpers->results[place].data, result.data, result.size);
}

static void give_result(test_helpers *helpers, tc_job *job) {
  size_t place = helpers->asked++ % MAX_RESULTS;
  feed(job, (tc_str){helpers->results[place].data, helpers->results[place].size});
}

tc_step test_run_job(test_run *run) {
  tc_host host = {run, run->chunk_bytes, resize, storage_append, storage_read};
  tc_job *job = tc_job_create(&host, run->options_json);
  if (!job) return TC_STEP_FAILED;
  tc_str rest = run->input;
  test_helpers helpers = {.dice = (uint32_t)run->chunk_bytes};
  tc_step step;
  while ((step = tc_job_step(job)) != TC_STEP_DONE && step != TC_STEP_FAILED) {
    if (step == TC_STEP_NEED_INPUT) {
      feed(job, tc_str_first(rest, run->chunk_bytes));
      rest = tc_str_skip(rest, run->chunk_bytes);
    }
    if (step == TC_STEP_ASK) answer(run, job);
    if (step == TC_STEP_NEED_STORAGE) run->storage = tmpfile();
    if (step == TC_STEP_OUTPUT) take_output(run, tc_job_output(job));
    if (step == TC_STEP_FILE) take_output(run, tc_str_of(tc_job_message(job)));
    if (step == TC_STEP_TASK) run_task(run, &helpers, job);
    if (step == TC_STEP_NEED_RESULT) give_result(&helpers, job);
    offer_helper(&helpers, job);
  }
  if (helpers.helper) tc_helper_destroy(helpers.helper);
  for (size_t place = 0; place < MAX_RESULTS; place++) free(helpers.results[place].data);
  if (run->messages) fprintf(run->messages, "%s\n", tc_job_message(job));
  snprintf(run->message, sizeof run->message, "%s", tc_job_message(job));
  tc_job_destroy(job);
  if (run->storage) fclose(run->storage);
  run->storage = NULL;
  return step;
}

tc_str test_read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) abort();
  size_t size = (size_t)ftell(file);
  uint8_t *data = malloc(size + 1);
  rewind(file);
  if (!data || fread(data, 1, size, file) != size) abort();
  fclose(file);
  return (tc_str){data, size};
}
