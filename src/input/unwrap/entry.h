// The entry of an archive that its reader has come to. The name only labels it, and is never used as a path.
#pragma once

#include "input/unwrap/input.h"

typedef struct {
  bool is_open;
  // Valid UTF-8 without control characters, and cut to fit.
  char name[TC_MEMBER_NAME_BYTES];
  bool is_folder;
  // Why it cannot be read, to follow "is"; or NULL.
  const char *obstacle;
} tc_entry;

void tc_entry_set_name(tc_entry *entry, tc_str name);
