// The columns of an ftrace bundle's compact_sched as rows that can be changed, and written again.
#pragma once

#include "base/buffer.h"
#include "input/kernel/bundle.h"
#include "wire/encode.h"

// The fields of a bundle that hold its events.
#define TC_BUNDLE_EVENT_FIELDS \
  (TC_FIELD_BIT(PB_FtraceEventBundle_event) | TC_FIELD_BIT(PB_FtraceEventBundle_compact_sched))

typedef struct {
  // By column, but for the name.
  uint64_t of[TC_SCHED_COLUMNS];
  tc_str comm;
  bool has_flags;
} tc_sched_row;

typedef TC_VEC(tc_sched_row) tc_sched_rows;

// Replaces the rows. False unless they hold all that the message does, which takes packed columns of equal length,
// valid indexes and no unknown field.
TC_MUST_CHECK bool tc_sched_columns_read(tc_ctx *ctx, tc_compact_sched *compact, tc_sched_rows rows[TC_SCHED_KINDS]);

// Appends a bundle's field compact_sched. Rows are in time order, and either all wakings have flags or none has.
void tc_sched_columns_write(tc_sched_rows rows[TC_SCHED_KINDS], tc_buf *out);
