// Compiled for size.
#include "modes/job.h"

#include "base/json_text.h"
#include "job/findings.h"
#include "modes/helper.h"

// Starting a helper takes about as long as converting this much does.
enum { MIN_HELPED_INPUT_BYTES = 16 << 20 };
// The work that must be done in order keeps no more than this many Workers busy.
enum { MAX_USUAL_THREADS = 3, MAX_THREADS = 64 };

struct tc_job {
  tc_env env;
  const tc_mode *mode;
  void *mode_state;
  tc_step last_step;
  // What the mode asked for, when output had to leave first.
  tc_step postponed;
  tc_buf message;
  int64_t input_size;
  // The first is 0 unless the caller chose.
  int64_t threads, cores;
  uint64_t output_bytes;
  double progress;
};

// Needs no memory to report.
static const char OUT_OF_MEMORY[] =
    "{\"code\":\"NO_MEMORY\",\"message\":\"Cannot enlarge memory: the job needs more memory than it can get\"}";

const char *tc_step_name(tc_step step) {
#define TEXT(name, text) [name] = (text),
  static const char *const NAMES[] = {TC_STEPS(TEXT)};
  return NAMES[step];
}

static void take_thread_options(tc_job *job) {
  tc_options *options = &job->env.options;
  job->cores = tc_option_int(options, "cores", 1);
  const cJSON *threads = tc_option_take(options, "threads");
  if (threads && (!tc_option_item_int(threads, &job->threads) || job->threads < 1 || job->threads > MAX_THREADS))
    tc_option_refuse(options, "threads", "a whole number from 1 to 64");
  int64_t block_bytes = tc_option_size(options, "blockSize", TC_OUTPUT_CHUNK_BYTES);
  job->env.tasks.block_bytes = (size_t)TC_MIN(block_bytes, TC_OUTPUT_CHUNK_BYTES);
}

static void start_mode(tc_job *job) {
  tc_env *env = &job->env;
  const char *name = tc_option_text(&env->options, "mode");
  job->input_size = tc_option_int(&env->options, "inputSize", 0);
  take_thread_options(job);
  for (const tc_mode *const *mode = tc_modes; *mode && name; mode++) {
    if (strcmp((*mode)->name, name) == 0) job->mode = *mode;
  }
  if (!job->mode) tc_fail(env->ctx, TC_BAD_OPTION, "there is no format or mode \"%s\"", name ? name : "");
  if (!job->mode || tc_failed(env->ctx)) return;
  job->mode_state = job->mode->create(env);
  for (const cJSON *left = env->options.left->child; left; left = left->next) {
    if (!cJSON_IsNull(left)) tc_fail(env->ctx, TC_BAD_OPTION, "%s has no option %s", name, left->string);
  }
}

tc_job *tc_job_create(const tc_host *host, const char *options_json) {
  tc_ctx *ctx = tc_ctx_create(host);
  tc_job *job = ctx ? TC_NEW(ctx, tc_job) : NULL;
  if (!job) {
    if (ctx) tc_ctx_destroy(ctx);
    return NULL;
  }
  job->message = tc_buf_make(ctx);
  job->env = (tc_env){.ctx = ctx,
                      .options = {ctx, cJSON_Parse(options_json), cJSON_CreateArray()},
                      .input = tc_input_create(ctx),
                      .output = tc_buf_make(ctx),
                      .answer = tc_buf_make(ctx),
                      .tasks.input = tc_buf_make(ctx),
                      .report = cJSON_CreateObject(),
                      .reading_share = 1};
  if (cJSON_IsObject(job->env.options.left)) {
    start_mode(job);
  } else {
    tc_fail(ctx, TC_BAD_OPTION, "the options must be a JSON object");
  }
  return job;
}

void tc_job_destroy(tc_job *job) {
  cJSON_Delete(job->env.options.left);
  cJSON_Delete(job->env.options.taken);
  cJSON_Delete(job->env.message);
  cJSON_Delete(job->env.report);
  tc_ctx_destroy(job->env.ctx);
}

static void complete_report(tc_job *job) {
  cJSON *report = job->env.report;
  cJSON_AddStringToObject(report, "inputFormat", tc_format_name(tc_input_format(job->env.input)));
  cJSON_AddNumberToObject(report, "inputBytes", (double)tc_input_fed_bytes(job->env.input));
  cJSON_AddNumberToObject(report, "outputBytes", (double)job->output_bytes);
  tc_report_findings(job->env.ctx, report);
}

static void set_message(tc_job *job, const cJSON *message) {
  char *text = cJSON_PrintUnformatted(message);
  if (!text) {
    tc_fail(job->env.ctx, TC_NO_MEMORY, "Cannot enlarge memory: no room for the report");
    return;
  }
  job->message.size = 0;
  tc_buf_put(&job->message, (tc_str){(const uint8_t *)text, strlen(text) + 1});
  cJSON_free(text);
}

static void set_error_message(tc_job *job) {
  const tc_ctx *ctx = job->env.ctx;
  job->message.size = 0;
  if (!tc_buf_reserve(&job->message, (size_t)TC_MAX_MESSAGE_BYTES * (TC_JSON_MAX_EXPANSION + 1))) return;
  TC_BUF_PUT(&job->message, "{\"code\":");
  tc_json_put_string(&job->message, tc_str_of(tc_status_code(ctx->status)));
  TC_BUF_PUT(&job->message, ",\"offset\":");
  tc_buf_put_uint(&job->message, job->env.input ? tc_input_offset(job->env.input) : 0);
  TC_BUF_PUT(&job->message, ",\"message\":");
  tc_json_put_string(&job->message, tc_str_of(ctx->error));
  TC_BUF_PUT(&job->message, "}\0");
}

static void update_progress(tc_job *job) {
  const tc_env *env = &job->env;
  double read = job->input_size > 0 ? (double)tc_input_used_bytes(env->input) / (double)job->input_size : 0;
  if (read > 1 || env->later_progress > 0) read = 1;
  read *= 1 - env->reading_backlog;
  double progress = env->reading_share * read + (1 - env->reading_share) * env->later_progress;
  if (progress > job->progress) job->progress = TC_MIN(progress, 1);
}

static bool is_answered(tc_step step) { return step == TC_STEP_ASK || step == TC_STEP_NEED_RESULT; }

static tc_step run_mode(tc_job *job) {
  tc_env *env = &job->env;
  if (job->last_step == TC_STEP_OUTPUT || (job->last_step == TC_STEP_TASK && env->tasks.is_output))
    env->output.size = 0;
  env->tasks.posted = NULL;
  tc_step step = job->postponed ? job->postponed : job->mode->step(job->mode_state);
  job->postponed = TC_STEP_BUSY;
  if (step == TC_STEP_NEED_INPUT && tc_input_is_pausing(env->input)) step = TC_STEP_BUSY;
  update_progress(job);
  if (env->tasks.posted) {
    job->postponed = step;
    return TC_STEP_TASK;
  }
  bool ends_file = step == TC_STEP_FILE || step == TC_STEP_DONE;
  if (env->output.size >= env->tasks.block_bytes || (env->output.size && ends_file)) {
    job->postponed = step;
    job->output_bytes += env->output.size;
    return TC_STEP_OUTPUT;
  }
  if (step == TC_STEP_DONE) {
    complete_report(job);
    set_message(job, env->report);
    job->progress = 1;
  } else if (step == TC_STEP_FILE || step == TC_STEP_ASK) {
    set_message(job, env->message);
    cJSON_Delete(env->message);
    env->message = NULL;
  }
  if (is_answered(step)) env->answer.size = 0;
  return step;
}

tc_step tc_job_step(tc_job *job) {
  if (job->last_step == TC_STEP_DONE || job->last_step == TC_STEP_FAILED) return job->last_step;
  if (!tc_failed(job->env.ctx)) job->last_step = run_mode(job);
  if (tc_failed(job->env.ctx)) {
    job->last_step = TC_STEP_FAILED;
    set_error_message(job);
  }
  return job->last_step;
}

uint8_t *tc_job_room(tc_job *job, size_t size) {
  return is_answered(job->last_step) ? tc_buf_reserve(&job->env.answer, size) : tc_input_room(job->env.input, size);
}

void tc_job_feed(tc_job *job, size_t size) {
  if (is_answered(job->last_step)) {
    job->env.answer.size += size;
  } else {
    tc_input_feed(job->env.input, size);
  }
}

tc_str tc_job_output(const tc_job *job) {
  const tc_env *env = &job->env;
  return tc_buf_view(env->tasks.posted && !env->tasks.is_output ? &env->tasks.input : &env->output);
}

uint32_t tc_job_wanted_helpers(const tc_job *job) {
  if (!job->env.tasks.is_wanted) return 0;
  if (job->threads) return (uint32_t)job->threads - 1;
  uint64_t input_bytes = TC_MAX((uint64_t)job->input_size, tc_input_fed_bytes(job->env.input));
  bool is_worth_it = job->cores > 1 && input_bytes >= MIN_HELPED_INPUT_BYTES;
  return is_worth_it ? (uint32_t)TC_MIN(job->cores, MAX_USUAL_THREADS) - 1 : 0;
}

void tc_job_offer_helper(tc_job *job, bool is_idle) { job->env.tasks.has_idle_helper = is_idle; }
uint32_t tc_job_task_kind(const tc_job *job) { return tc_helper_number_of(job->env.tasks.posted); }
bool tc_job_task_is_output(const tc_job *job) { return job->env.tasks.is_output; }

const char *tc_job_message(const tc_job *job) {
  return job->message.size ? (const char *)job->message.data : OUT_OF_MEMORY;
}
double tc_job_progress(const tc_job *job) { return job->progress; }
