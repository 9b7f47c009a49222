#include "host.h"

#include <stdlib.h>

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

static void feed(tc_job *job, tc_str *rest, size_t chunk_bytes) {
  tc_str chunk = tc_str_first(*rest, chunk_bytes);
  uint8_t *room = tc_job_room(job, chunk.size);
  if (!room) return;
  tc_copy(room, chunk.data, chunk.size);
  tc_job_feed(job, chunk.size);
  *rest = tc_str_skip(*rest, chunk.size);
}

tc_step test_run_job(test_run *run) {
  tc_host host = {run, run->chunk_bytes, resize, storage_append, storage_read};
  tc_job *job = tc_job_create(&host, run->options_json);
  if (!job) return TC_STEP_FAILED;
  tc_str rest = run->input;
  tc_step step;
  while ((step = tc_job_step(job)) != TC_STEP_DONE && step != TC_STEP_FAILED) {
    if (step == TC_STEP_NEED_INPUT) feed(job, &rest, run->chunk_bytes);
    if (step == TC_STEP_NEED_STORAGE) run->storage = tmpfile();
    if (step == TC_STEP_OUTPUT) take_output(run, tc_job_output(job));
    if (step == TC_STEP_FILE) take_output(run, tc_str_of(tc_job_message(job)));
  }
  if (run->messages) fprintf(run->messages, "%s\n", tc_job_message(job));
  tc_job_destroy(job);
  if (run->storage) fclose(run->storage);
  run->storage = NULL;
  return step;
}
