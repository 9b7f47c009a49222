// The core's whole interface: create a job, step it and do what each step asks, and destroy it.
// The core opens no files and prints nothing. How the input is cut into chunks never changes the output.
#pragma once

#include "modes/mode.h"

typedef struct tc_job tc_job;

// `options_json` is an object with "mode", the mode's own options and, for progress, "inputSize". "threads", "cores"
// and "blockSize" bear on helpers. A bad option fails the first step. NULL only when out of memory.
tc_job *tc_job_create(const tc_host *host, const char *options_json);
// Safe at any point.
void tc_job_destroy(tc_job *job);

// After TC_STEP_DONE or TC_STEP_FAILED it returns the same again.
TC_MUST_CHECK tc_step tc_job_step(tc_job *job);
const char *tc_step_name(tc_step step);

// After TC_STEP_NEED_INPUT, TC_STEP_ASK or TC_STEP_NEED_RESULT: write up to `size` bytes into the room, then feed as
// many as were written. Feeding 0 bytes ends the input. If the room is NULL, the next step fails.
uint8_t *tc_job_room(tc_job *job, size_t size);
void tc_job_feed(tc_job *job, size_t size);

// These last until the next step. The message is JSON.
tc_str tc_job_output(const tc_job *job);
const char *tc_job_message(const tc_job *job);

// A host without helpers ignores these. The number that the job wants starts as 0, and may rise.
uint32_t tc_job_wanted_helpers(const tc_job *job);
// Says whether the next step may be TC_STEP_TASK.
void tc_job_offer_helper(tc_job *job, bool is_idle);
// After that step, the job's output is the input of this kind of task (modes/helper.h). If it `is_output`, its result
// takes that place in the output, and the report's outputBytes lacks its size. If not, the job will ask for it.
uint32_t tc_job_task_kind(const tc_job *job);
bool tc_job_task_is_output(const tc_job *job);

// From 0 to 1, never falling.
double tc_job_progress(const tc_job *job);
