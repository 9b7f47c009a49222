// Small operations on names and paths.
#pragma once

#include "base/buffer.h"

// As memcmp, and a prefix comes first.
int tc_text_compare(tc_str a, tc_str b);
// If `text` has the prefix or suffix, removes it and returns true.
bool tc_text_strip_prefix(tc_str *text, const char *prefix);
bool tc_text_strip_suffix(tc_str *text, const char *suffix);
bool tc_text_has_prefix(tc_str text, const char *prefix);
// What follows the last `separator`, or all of `text`.
tc_str tc_text_after_last(tc_str text, uint8_t separator);
// Without blanks, tabs and line ends around it.
tc_str tc_text_trim(tc_str text);
void tc_text_put(tc_buf *out, const char *text);
// Empties `buf` and puts the three parts there. The result lasts until `buf` next changes.
tc_str tc_text_join(tc_buf *buf, tc_str first, const char *between, tc_str second);
