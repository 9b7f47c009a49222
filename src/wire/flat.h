// Reads a small message whose fields do not repeat, in one pass.
#pragma once

#include "wire/cursor.h"

// Fills `fields` by number with the last occurrence of each. One that is absent is all zeros. Returns whether the
// message is well-formed; if not, it has been read up to the fault.
bool tc_read_flat(tc_str message, tc_field *fields, size_t count);

// Declares `fields`, with room for the numbers up to `last_number`, and fills it.
// NOLINTBEGIN(bugprone-macro-parentheses): `fields` is declared here
#define TC_READ_FLAT(fields, message, last_number) \
  tc_field fields[(last_number) + 1];              \
  tc_read_flat(message, fields, TC_COUNT_OF(fields))
// NOLINTEND(bugprone-macro-parentheses)
