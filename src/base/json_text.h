// Bytes and numbers as strict JSON in valid UTF-8, whatever they hold.
#pragma once

#include "base/buffer.h"

// The most that one byte can become: \u001f.
enum { TC_JSON_MAX_EXPANSION = 6 };

// The length of the valid UTF-8 sequence at the start of `text`, or 0. `text` must not be empty.
size_t tc_utf8_length(tc_str text);

// How many leading bytes are ASCII that a JSON string holds as it is.
size_t tc_json_plain_length(tc_str text);

// The inside of a string, with invalid UTF-8 as U+FFFD. `at` needs TC_JSON_MAX_EXPANSION bytes for each of `text`.
uint8_t *tc_json_print_escaped(uint8_t *at, tc_str text);
void tc_json_put_escaped(tc_buf *out, tc_str text);
// The same, in quotes.
void tc_json_put_string(tc_buf *out, tc_str text);

// Numbers that JSON lacks become the strings "NaN", "Infinity" and "-Infinity".
void tc_json_put_double(tc_buf *out, double value);
