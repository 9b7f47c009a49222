// Reads and writes the columns of an ftrace bundle's compact_sched.
#pragma once

#include "base/buffer.h"
#include "base/pool.h"
#include "wire/cursor.h"

typedef enum { TC_SCHED_SWITCH, TC_SCHED_WAKING, TC_SCHED_KINDS } tc_sched_kind;

typedef struct {
  uint64_t timestamp;
  // Of the next thread, or of the woken one.
  uint64_t pid;
  uint64_t prio;
  tc_str comm;
  // A switch's prev_state, or a waking's target_cpu.
  uint64_t detail;
  // Only wakings may have these.
  bool has_flags;
  uint64_t flags;
} tc_sched_row;

typedef TC_VEC(tc_sched_row) tc_sched_rows;

// Replaces the rows. False unless they hold all that the message does, which takes packed columns of equal length,
// valid indexes and no unknown field.
TC_MUST_CHECK bool tc_sched_columns_read(tc_ctx *ctx, tc_str compact_sched, tc_sched_rows rows[TC_SCHED_KINDS]);

// Appends a CompactSched message. Rows are in time order, and either all wakings have flags or none has.
void tc_sched_columns_write(const tc_sched_rows rows[TC_SCHED_KINDS], tc_buf *out);
