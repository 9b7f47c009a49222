// The core's interface in a helper Worker: runs the tasks of job/tasks.h, one at a time.
#pragma once

#include "base/context.h"

typedef struct tc_helper tc_helper;

// The host need lend no storage. NULL when out of memory.
tc_helper *tc_helper_create(const tc_host *host);
void tc_helper_destroy(tc_helper *helper);

// Write a task's input here, and then run it. NULL when out of memory.
uint8_t *tc_helper_room(tc_helper *helper, size_t size);
// `kind` is the number that tc_job_task_kind gave. False when out of memory, which is final.
TC_MUST_CHECK bool tc_helper_run(tc_helper *helper, uint32_t kind, size_t size);
// It lasts until the next run.
tc_str tc_helper_result(const tc_helper *helper);

struct tc_task_kind;
uint32_t tc_helper_number_of(const struct tc_task_kind *kind);
