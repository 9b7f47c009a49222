// Small operations on names and paths.
#pragma once

#include <inttypes.h>

#include "base/buffer.h"
#include "base/words.h"

// As memcmp, and a prefix comes first.
int tc_text_compare(tc_str a, tc_str b);
// What follows the last `separator`, or all of `text`.
tc_str tc_text_after_last(tc_str text, uint8_t separator);
// Appends as printf would, up to the length of a message.
__attribute__((format(printf, 2, 3))) void tc_text_put(tc_buf *out, const char *format, ...);
// Empties `buf` and puts the three parts there. The result lasts until `buf` next changes.
tc_str tc_text_join(tc_buf *buf, tc_str first, const char *between, tc_str second);
