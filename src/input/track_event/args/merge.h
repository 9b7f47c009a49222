// Folds objects whose keys repeat into one: two objects merge key by key, an array that opens with "(" is appended to
// an earlier array, and anything else replaces what was there. It reads only the printer's own, compact text, which
// must outlive it. Call order: start, add..., print.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"

typedef struct {
  // With its quotes.
  tc_str key;
  // '{', '[', or 0 for a scalar, which `text` has.
  uint8_t kind;
  tc_str text;
  // Changes when the value is replaced, so that its old members are not found.
  uint32_t identity;
  // Indexes of nodes, 0 for none.
  uint32_t first_child, last_child, next;
  uint8_t layer;
  bool is_changed;
} tc_merge_node;

typedef struct {
  tc_ctx *ctx;
  TC_VEC(tc_merge_node) nodes;
  tc_map member_by_key;
  uint32_t identities;
} tc_merger;

TC_MUST_CHECK bool tc_merger_start(tc_merger *merger);
// A top-level key replaces, and does not merge with, the same key of a lower `layer`.
void tc_merger_add(tc_merger *merger, tc_str object, uint8_t layer, bool is_change);
void tc_merger_print(const tc_merger *merger, tc_buf *out, bool only_changes);
