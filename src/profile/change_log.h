// What each heap dump changed. No file can be written before the symbols at the trace's end are known, so the changes
// wait here, at about 8 bytes each: in memory up to a budget, and past it in the host's storage.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "job/env.h"

// The values of a heap profile's sample, in their order in its file.
enum { TC_TOTAL_COUNT, TC_TOTAL_BYTES, TC_UNRELEASED_COUNT, TC_UNRELEASED_BYTES, TC_HEAP_VALUES };

// A run of changes that belong to one dump.
typedef struct tc_change_run {
  struct tc_change_run *next;
  uint64_t offset;
  size_t size;
} tc_change_run;

typedef struct {
  tc_buf recent;
  uint64_t stored_bytes;
  uint64_t run_start;
  bool has_storage;
  tc_buf loaded;
} tc_change_log;

tc_change_log tc_change_log_make(tc_ctx *ctx);
// The differences wrap, and so may be negative.
void tc_change_log_put(tc_change_log *log, uint32_t stack, const uint64_t differences[TC_HEAP_VALUES]);
// Makes a run of what has been put since the last one, and puts it before `*runs`.
void tc_change_log_end_run(tc_change_log *log, tc_arena *arena, void **runs);
// Call it between runs. TC_STEP_BUSY, or TC_STEP_NEED_STORAGE.
tc_step tc_change_log_spill(tc_change_log *log, size_t budget_bytes);

// The bytes last until the next load. They are empty if storage fails, which fails the job.
tc_str tc_change_log_load(tc_change_log *log, const tc_change_run *run);
bool tc_change_log_next(tc_str *changes, uint32_t *stack, uint64_t differences[TC_HEAP_VALUES]);
