// Looks into a JSON value that json_scanner has made strict. A value is its text, and an absent one is empty.
// A value of another type than a function expects acts as one with nothing in it.
#pragma once

#include "base/buffer.h"

static inline bool tc_json_is_string(tc_str value) { return value.size >= 2 && value.data[0] == '"'; }
static inline bool tc_json_is_object(tc_str value) { return value.size && value.data[0] == '{'; }
static inline bool tc_json_is_array(tc_str value) { return value.size && value.data[0] == '['; }

// A string without its quotes, and with its escapes left in; any other value as it is.
static inline tc_str tc_json_unquote(tc_str value) {
  return tc_json_is_string(value) ? (tc_str){value.data + 1, value.size - 2} : value;
}

// Takes the escape that starts `text`, or the two of a surrogate pair, and prints it as up to 4 bytes of UTF-8.
uint8_t *tc_json_print_unescaped(uint8_t *to, tc_str *text);
// Appends the inside of a string as UTF-8. Half a surrogate pair becomes U+FFFD.
void tc_json_unescape(tc_buf *out, tc_str inside);
// What a string says, or any other value as it is. It may lie in `scratch`, whose contents it then replaces.
tc_str tc_json_text(tc_str value, tc_buf *scratch);

// A key with the quotes that lie around it.
static inline tc_str tc_json_quoted_key(tc_str key) { return (tc_str){key.data - 1, key.size + 2}; }

typedef struct {
  tc_str rest;
  bool is_object;
  // The current child. The key is unquoted, and empty in an array.
  tc_str key;
  tc_str value;
} tc_json_children;

// for (tc_json_children each = tc_json_children_of(value); tc_json_next(&each);)
tc_json_children tc_json_children_of(tc_str value);
bool tc_json_next(tc_json_children *children);
size_t tc_json_count(tc_str value);
// The value of the first member with this key.
tc_str tc_json_get(tc_str object, const char *key);

// A decimal number, with any fraction and exponent, times 10^`decimals`, exactly, and rounded to the nearest whole
// number. False if it is no number, or too large.
TC_MUST_CHECK bool tc_decimal_scale(tc_str text, int decimals, int64_t *value);

// A time in microseconds, as a number or a string, in nanoseconds.
TC_MUST_CHECK static inline bool tc_json_time_ns(tc_str value, int64_t *ns) {
  return tc_decimal_scale(tc_json_unquote(value), 3, ns);
}

// A number, or a string that holds one, as the nearest double.
TC_MUST_CHECK bool tc_json_double(tc_str value, double *number);
