// Fills stack_profile_callsite, _frame and _mapping. A callsite is a frame together with the callsite that called it,
// so stacks share the rows of their common start.
#pragma once

#include "engine/tables/tables.h"
#include "profile/stacks.h"

// Set the first two, and zero the rest.
typedef struct {
  tc_tables *tables;
  const tc_stacks *stacks;
  // These hold rows plus 1: by the parent's and the frame's number, and by the stack's.
  tc_map row_by_call;
  TC_VEC(uint32_t) row_by_stack;
} tc_callsites;

// The cell of the stack's innermost callsite. NULL for the stack 0.
int64_t tc_callsite_of(tc_callsites *callsites, uint32_t stack);
// After the last stack has been resolved.
void tc_callsites_write_frames(tc_callsites *callsites);
