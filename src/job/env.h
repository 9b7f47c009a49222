// What a job gives to the code that does its work: options, input, and places for output, messages and progress.
#pragma once

#include "base/buffer.h"
#include "job/options.h"
#include "job/step.h"
#include "job/tasks.h"

typedef struct {
  tc_ctx *ctx;
  tc_options options;
  struct tc_input *input;
  // Append here, and end the step once it is full. The job hands it over before a new file and at the end.
  tc_buf output;
  // Set this for TC_STEP_FILE ({"name": ...}) and TC_STEP_ASK. The job deletes it.
  cJSON *message;
  // The host's answer to the last TC_STEP_ASK or TC_STEP_NEED_RESULT.
  tc_buf answer;
  tc_tasks tasks;
  // Add what the caller should know. The job adds sizes, warnings and counters.
  cJSON *report;
  // Reading the input is `reading_share` of the work; `later_progress`, from 0 to 1, is how far the rest has come.
  double reading_share;
  double later_progress;
  // The part of the work on the input so far that is put off, from 0 to 1.
  double reading_backlog;
} tc_env;

static inline bool tc_env_output_is_full(const tc_env *env) { return env->output.size >= TC_OUTPUT_CHUNK_BYTES; }
