#include "input/unwrap/entry.h"

#include "base/json_text.h"

void tc_entry_set_name(tc_entry *entry, tc_str name) {
  entry->is_folder = tc_str_ends_with(name, TC_STR("/"));
  // As "tar cf archive ." writes it.
  if (tc_str_starts_with(name, TC_STR("./"))) name = tc_str_skip(name, 2);
  name = tc_str_first(name, sizeof entry->name - 1);
  uint8_t *at = (uint8_t *)entry->name;
  while (name.size) {
    size_t size = name.data[0] < ' ' ? 0 : tc_utf8_length(name);
    at = size ? tc_copy(at, name.data, size) : tc_copy(at, (const uint8_t *)"?", 1);
    name = tc_str_skip(name, TC_MAX(size, 1));
  }
  *at = 0;
}
