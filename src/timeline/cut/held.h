// What a cut holds back from before its start, in case it still stands then: by key, and in order of arrival.
#pragma once

#include "base/map.h"
#include "base/vector.h"

typedef struct {
  // NULL in a spare entry.
  void *content;
  // Numbers of entries, 0 for none: its neighbours in order of arrival, and the one that it hides under its key.
  uint32_t older, newer, hidden;
} tc_held_entry;

typedef struct {
  tc_ctx *ctx;
  tc_map newest_by_key;
  TC_VEC(tc_held_entry) entries;
  uint32_t oldest, newest, spare;
} tc_held;

// Returns room for content, or NULL. Those of one key form a stack.
void *tc_held_push(tc_held *held, uint64_t key, uint64_t subkey, size_t size);
// The newest content of the key, or NULL.
const void *tc_held_newest(const tc_held *held, uint64_t key, uint64_t subkey);
// Drops the newest of the key, if any.
void tc_held_pop(tc_held *held, uint64_t key, uint64_t subkey);
// Hands over all content, oldest first, and forgets it. `take` may be NULL.
void tc_held_release(tc_held *held, void (*take)(void *self, const void *content), void *self);
