// Pairs begins with ends in the order of the file, to learn how long each slice is. Sorting by time loses that order,
// and events that tie need it. A zeroed one has nothing open.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "input/text/records.h"

typedef struct {
  int64_t start_ns;
  // Of the longest slice inside it that starts with it.
  int64_t child_ns;
  uint32_t pair;
  // The next one down its stack, or the next spare one. These count from 1, and 0 is none.
  uint32_t below;
} tc_json_open_pair;

typedef struct {
  tc_map top_by_stack;
  TC_VEC(tc_json_open_pair) open;
  uint32_t first_spare, begin_count;
} tc_json_pairs;

// These three take a record whose `stack` is set. The first numbers its pair.
void tc_json_pairs_begin(tc_json_pairs *pairs, tc_ctx *ctx, tc_json_record *begin, int64_t ts_ns);
void tc_json_pairs_complete(tc_json_pairs *pairs, const tc_json_record *slice, int64_t ts_ns);
// If the end has a begin, it gets that one's pair and their duration, and `note` is the record to add at `start_ns`.
TC_MUST_CHECK bool tc_json_pairs_end(tc_json_pairs *pairs, tc_ctx *ctx, tc_json_record *end, int64_t ts_ns,
                                     tc_json_record *note, int64_t *start_ns);
void tc_json_pairs_free(tc_json_pairs *pairs, tc_ctx *ctx);
