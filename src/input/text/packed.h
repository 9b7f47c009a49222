// A trace that catapult's trace2html has put in a page: gzip, in base64.
#pragma once

#include "input/text/reader.h"

// A zeroed one is at the start of a script, and so is one that has ended.
typedef struct {
  tc_input *input;
  tc_text_reader *reader;
  // Of base64: the bits that do not make a byte yet.
  uint32_t bits, bit_count;
} tc_packed_script;

// Advances `script` and `position` past what it takes. The items are those of the trace inside.
tc_text_state tc_packed_script_next(tc_packed_script *packed, tc_ctx *ctx, tc_str *script, bool is_last,
                                    tc_position *position, tc_text_item *item);
