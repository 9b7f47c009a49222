// The JSON events of one time, put in an order in which their slices nest. Many writers put a slice after those inside
// it, or write a begin and its end together when the slice is over. A zeroed one is empty.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "input/text/records.h"

typedef struct {
  tc_json_record record;
  uint32_t text_start, text_size;
} tc_tied_event;

// An event that may change places. Those of one stack are sorted by `rank`, and then by `order`.
typedef struct {
  uint64_t rank;
  uint32_t order, position;
  tc_tied_event event;
} tc_tied_slice;

typedef struct {
  TC_VEC(tc_tied_event) events;
  tc_buf texts;
  // The positions of the begins, and so in the order of their pairs.
  TC_VEC(uint32_t) begins;
  bool has_pairs;
  TC_VEC(tc_tied_slice) movable;
  TC_VEC(uint32_t) positions;
} tc_json_ties;

// Past this, further events of the same time keep their place in the file.
static inline bool tc_json_ties_are_full(const tc_json_ties *ties) {
  return ties->events.count == 4096 || ties->texts.size > 1 << 20;
}

// Takes the bytes of a TC_RECORD_JSON_EVENT.
void tc_json_ties_add(tc_json_ties *ties, tc_ctx *ctx, tc_str bytes);
void tc_json_ties_order(tc_json_ties *ties, tc_ctx *ctx);
void tc_json_ties_clear(tc_json_ties *ties);
void tc_json_ties_free(tc_json_ties *ties, tc_ctx *ctx);
