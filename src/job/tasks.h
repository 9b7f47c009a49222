// Work that needs no order, and that a helper Worker may therefore do. A task turns bytes into bytes, and knows nothing
// else of the job. There may be no helper at any time, so whoever hands out tasks can also do without them, and must
// get the same result. A reader or writer that has no use for helpers need not know of this.
#pragma once

#include "base/buffer.h"

// modes/helper.c lists them.
typedef struct tc_task_kind {
  // Appends the result. `memory` is NULL at first in each helper, and is the kind's own, for tables and caches.
  void (*run)(void **memory, tc_str input, tc_buf *output);
} tc_task_kind;

typedef struct {
  // The host sets this before each step, and starts its helpers once they are wanted.
  bool has_idle_helper, is_wanted;
  // How much output makes a chunk, and so a task.
  size_t block_bytes;
  // The task that leaves at the end of this step, if any. Its input is the job's output, or else `input`.
  const tc_task_kind *posted;
  bool is_output;
  tc_buf input;
} tc_tasks;

// Whether a task can be posted in this step. `tasks` may be NULL.
static inline bool tc_tasks_can_post(tc_tasks *tasks) {
  if (tasks) tasks->is_wanted = true;
  return tasks && tasks->has_idle_helper && !tasks->posted;
}

// Call it while the job's output is empty. All that is appended in this step is then the input of a task, whose result
// takes its place in the output.
static inline void tc_tasks_post_output(tc_tasks *tasks, const tc_task_kind *kind) {
  tasks->posted = kind;
  tasks->is_output = true;
}

// The result comes back: each TC_STEP_NEED_RESULT puts the oldest one into the job's `answer`.
static inline void tc_tasks_post(tc_tasks *tasks, const tc_task_kind *kind, tc_str input) {
  tasks->posted = kind;
  tasks->is_output = false;
  tasks->input.size = 0;
  tc_buf_put(&tasks->input, input);
}
