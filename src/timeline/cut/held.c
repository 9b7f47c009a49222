// Compiled for size.
#include "timeline/cut/held.h"

static tc_held_entry *entry_of(const tc_held *held, uint32_t number) { return &held->entries.items[number - 1]; }

void *tc_held_push(tc_held *held, uint64_t key, uint64_t subkey, size_t size) {
  void *content = tc_resize(held->ctx, NULL, size, 1);
  uint32_t *top = tc_map_entry(held->ctx, &held->newest_by_key, key, subkey);
  if (!content || !top || (!held->spare && !TC_VEC_PUSH(held->ctx, &held->entries, (tc_held_entry){0}))) return NULL;
  uint32_t number = held->spare ? held->spare : held->entries.count;
  held->spare = entry_of(held, number)->newer;
  *entry_of(held, number) = (tc_held_entry){content, held->newest, 0, *top};
  *(held->newest ? &entry_of(held, held->newest)->newer : &held->oldest) = number;
  *top = held->newest = number;
  return content;
}

const void *tc_held_newest(const tc_held *held, uint64_t key, uint64_t subkey) {
  uint32_t number = tc_map_get(&held->newest_by_key, key, subkey);
  return number ? entry_of(held, number)->content : NULL;
}

void tc_held_pop(tc_held *held, uint64_t key, uint64_t subkey) {
  uint32_t number = tc_map_get(&held->newest_by_key, key, subkey);
  if (!number) return;
  tc_held_entry *entry = entry_of(held, number);
  if (entry->hidden) {
    tc_map_set(held->ctx, &held->newest_by_key, key, subkey, entry->hidden);
  } else {
    tc_map_remove(&held->newest_by_key, key, subkey);
  }
  *(entry->older ? &entry_of(held, entry->older)->newer : &held->oldest) = entry->newer;
  *(entry->newer ? &entry_of(held, entry->newer)->older : &held->newest) = entry->older;
  tc_free(held->ctx, entry->content);
  *entry = (tc_held_entry){.newer = held->spare};
  held->spare = number;
}

void tc_held_release(tc_held *held, void (*take)(void *self, const void *content), void *self) {
  for (uint32_t number = held->oldest; number; number = entry_of(held, number)->newer) {
    if (take) take(self, entry_of(held, number)->content);
    tc_free(held->ctx, entry_of(held, number)->content);
  }
  tc_map_free(held->ctx, &held->newest_by_key);
  TC_VEC_FREE(held->ctx, &held->entries);
  *held = (tc_held){held->ctx};
}
