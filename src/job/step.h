// All long work is done in steps of a few milliseconds, each of which says what it needs next.
#pragma once

// What the host must do before the next step.
#define TC_STEPS(X)                                                                         \
  X(TC_STEP_BUSY, "busy")                /* Nothing */                                      \
  X(TC_STEP_NEED_INPUT, "needInput")     /* Feed bytes, or end the input */                 \
  X(TC_STEP_NEED_STORAGE, "needStorage") /* Open the scratch file */                        \
  X(TC_STEP_OUTPUT, "output")            /* Take the output. Modes never return this */     \
  X(TC_STEP_FILE, "file")                /* Start the output file that the message names */ \
  X(TC_STEP_ASK, "ask")                  /* Answer the message with bytes */                \
  X(TC_STEP_TASK, "task")                /* Give the output to a helper. Nor this */        \
  X(TC_STEP_NEED_RESULT, "needResult")   /* Answer with the oldest task's result */         \
  X(TC_STEP_DONE, "done")                /* Take the message, which is the report */        \
  X(TC_STEP_FAILED, "failed")            /* Take the message, which is the error */

#define TC_STEP_NAME(name, text) name,
typedef enum { TC_STEPS(TC_STEP_NAME) } tc_step;

enum { TC_OUTPUT_CHUNK_BYTES = 1 << 20 };
