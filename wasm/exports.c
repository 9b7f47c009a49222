// The job interface for JavaScript, in numbers that it can pass. An instance runs one job, or helps one.
#include <emscripten.h>
#include <stdlib.h>

#include "modes/helper.h"
#include "modes/job.h"

// Offsets cross as doubles, which are exact far past any file's size.
// clang-format off
EM_JS(bool, host_storage_append, (const uint8_t *data, size_t size), {
  return Module['storageAppend'](HEAPU8.subarray(data >>> 0, (data >>> 0) + size));
})
EM_JS(bool, host_storage_read, (double offset, uint8_t *data, size_t size), {
  return Module['storageRead'](offset, HEAPU8.subarray(data >>> 0, (data >>> 0) + size));
})
// clang-format on

static void *resize(void *user, void *block, size_t size) {
  (void)user;
  if (size) return realloc(block, size);
  free(block);
  return NULL;
}

static bool storage_append(void *user, const uint8_t *data, size_t size) {
  (void)user;
  return host_storage_append(data, size);
}

static bool storage_read(void *user, uint64_t offset, uint8_t *data, size_t size) {
  (void)user;
  return host_storage_read((double)offset, data, size);
}

EMSCRIPTEN_KEEPALIVE char *text_room(size_t size) { return calloc(size + 1, 1); }

// Each time the memory grows, the engine collects its garbage: 8% of an Android trace's time. Growing it once costs
// nothing for the pages that stay unused.
EMSCRIPTEN_KEEPALIVE void grow_memory(size_t size) {
  void *volatile block = malloc(size);
  free(block);
}

EMSCRIPTEN_KEEPALIVE tc_job *job_create(const char *options_json, uint32_t seed_high, uint32_t seed_low) {
  tc_host host = {NULL, (uint64_t)seed_high << 32 | seed_low, resize, storage_append, storage_read};
  return tc_job_create(&host, options_json);
}

EMSCRIPTEN_KEEPALIVE const char *job_step(tc_job *job) { return tc_step_name(tc_job_step(job)); }
EMSCRIPTEN_KEEPALIVE uint8_t *job_room(tc_job *job, size_t size) { return tc_job_room(job, size); }
EMSCRIPTEN_KEEPALIVE void job_feed(tc_job *job, size_t size) { tc_job_feed(job, size); }
EMSCRIPTEN_KEEPALIVE const uint8_t *job_output(tc_job *job) { return tc_job_output(job).data; }
EMSCRIPTEN_KEEPALIVE size_t job_output_size(tc_job *job) { return tc_job_output(job).size; }
EMSCRIPTEN_KEEPALIVE const char *job_message(tc_job *job) { return tc_job_message(job); }
EMSCRIPTEN_KEEPALIVE double job_progress(tc_job *job) { return tc_job_progress(job); }

EMSCRIPTEN_KEEPALIVE uint32_t job_wanted_helpers(tc_job *job) { return tc_job_wanted_helpers(job); }
EMSCRIPTEN_KEEPALIVE void job_offer_helper(tc_job *job, bool is_idle) { tc_job_offer_helper(job, is_idle); }
EMSCRIPTEN_KEEPALIVE uint32_t job_task_kind(tc_job *job) { return tc_job_task_kind(job); }
EMSCRIPTEN_KEEPALIVE bool job_task_is_output(tc_job *job) { return tc_job_task_is_output(job); }

EMSCRIPTEN_KEEPALIVE tc_helper *helper_create(uint32_t seed_high, uint32_t seed_low) {
  return tc_helper_create(&(tc_host){NULL, (uint64_t)seed_high << 32 | seed_low, resize});
}

EMSCRIPTEN_KEEPALIVE uint8_t *helper_room(tc_helper *helper, size_t size) { return tc_helper_room(helper, size); }
EMSCRIPTEN_KEEPALIVE bool helper_run(tc_helper *helper, uint32_t kind, size_t size) {
  return tc_helper_run(helper, kind, size);
}
EMSCRIPTEN_KEEPALIVE const uint8_t *helper_result(tc_helper *helper) { return tc_helper_result(helper).data; }
EMSCRIPTEN_KEEPALIVE size_t helper_result_size(tc_helper *helper) { return tc_helper_result(helper).size; }
