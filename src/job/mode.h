// A mode is one thing that a job can do, such as "json". Each file src/modes/NAME.c defines tc_mode_NAME, and the
// build lists them. A mode works in steps of a few milliseconds, and needs no clean-up: the context frees all.
#pragma once

#include "base/buffer.h"
#include "job/options.h"
#include "unwrap/input.h"

// What the host must do before the next step.
#define TC_STEPS(X)                                                                         \
  X(TC_STEP_BUSY, "busy")                /* Nothing */                                      \
  X(TC_STEP_NEED_INPUT, "needInput")     /* Feed bytes, or end the input */                 \
  X(TC_STEP_NEED_STORAGE, "needStorage") /* Open the scratch file */                        \
  X(TC_STEP_OUTPUT, "output")            /* Take the output. Modes never return this */     \
  X(TC_STEP_FILE, "file")                /* Start the output file that the message names */ \
  X(TC_STEP_ASK, "ask")                  /* Answer the message with bytes */                \
  X(TC_STEP_DONE, "done")                /* Take the message, which is the report */        \
  X(TC_STEP_FAILED, "failed")            /* Take the message, which is the error */

#define TC_STEP_NAME(name, text) name,
typedef enum { TC_STEPS(TC_STEP_NAME) } tc_step;

enum { TC_OUTPUT_CHUNK_BYTES = 1 << 20 };

typedef struct {
  tc_ctx *ctx;
  tc_options options;
  tc_input *input;
  // Append here, and end the step once it is full. The job hands it over before a new file and at the end.
  tc_buf output;
  // Set this for TC_STEP_FILE ({"name": ...}) and TC_STEP_ASK. The job deletes it.
  cJSON *message;
  // The host's answer to the last TC_STEP_ASK.
  tc_buf answer;
  // Add what the caller should know. The job adds sizes, warnings and counters.
  cJSON *report;
  // Reading the input is `reading_share` of the work; `later_progress`, from 0 to 1, is how far the rest has come.
  double reading_share;
  double later_progress;
  // The part of the work on the input so far that is put off, from 0 to 1.
  double reading_backlog;
} tc_env;

typedef struct {
  const char *name;
  // Takes its options. May return NULL only if the job has failed.
  void *(*create)(tc_env *env);
  // What it returns after the job has failed does not matter.
  tc_step (*step)(void *self);
} tc_mode;

static inline bool tc_env_output_is_full(const tc_env *env) { return env->output.size >= TC_OUTPUT_CHUNK_BYTES; }

// The modes of this build, ending with NULL.
extern const tc_mode *const tc_modes[];
