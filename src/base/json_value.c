#include "base/json_value.h"

#include <stdlib.h>

#include "base/json_scanner.h"
#include "base/json_text.h"

static uint32_t four_hex_digits(const uint8_t *at) {
  return tc_hex_value(at[0]) << 12 | tc_hex_value(at[1]) << 8 | tc_hex_value(at[2]) << 4 | tc_hex_value(at[3]);
}

static uint8_t *print_utf8(uint8_t *to, uint32_t code) {
  static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
  unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *to++ = (uint8_t)(LEADS[more] | code >> (6 * more));
  while (more--) *to++ = (uint8_t)(0x80 | (code >> (6 * more) & 0x3f));
  return to;
}

// Reads the escape that starts `text`, and advances past it.
static uint32_t take_escape(tc_str *text) {
  uint32_t code = text->size > 1 ? text->data[1] : '\\';
  if (code != 'u' || text->size < 6) {
    *text = tc_str_skip(*text, 2);
    size_t letter = tc_str_find(TC_STR("ntrbf"), (uint8_t)code);
    return letter < 5 ? (uint32_t) "\n\t\r\b\f"[letter] : code;
  }
  code = four_hex_digits(text->data + 2);
  *text = tc_str_skip(*text, 6);
  if (code < 0xd800 || code > 0xdfff) return code;
  uint32_t low = text->size >= 6 && tc_str_starts_with(*text, TC_STR("\\u")) ? four_hex_digits(text->data + 2) : 0;
  if (code > 0xdbff || low < 0xdc00 || low > 0xdfff) return 0xfffd;
  *text = tc_str_skip(*text, 6);
  return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
}

uint8_t *tc_json_print_unescaped(uint8_t *to, tc_str *text) { return print_utf8(to, take_escape(text)); }

void tc_json_unescape(tc_buf *out, tc_str inside) {
  uint8_t *to = tc_buf_reserve(out, inside.size);
  if (!to) return;
  while (inside.size) {
    size_t plain = (size_t)(tc_json_skip_plain(inside.data, inside.data + inside.size) - inside.data);
    if (plain || inside.data[0] != '\\') {
      plain = TC_MAX(plain, 1);
      to = tc_copy(to, inside.data, plain);
      inside = tc_str_skip(inside, plain);
    } else {
      to = tc_json_print_unescaped(to, &inside);
    }
  }
  tc_buf_commit(out, to);
}

tc_str tc_json_text(tc_str value, tc_buf *scratch) {
  if (!tc_json_is_string(value)) return value;
  tc_str inside = tc_json_unquote(value);
  if (tc_json_skip_plain(inside.data, value.data + value.size) == inside.data + inside.size) return inside;
  scratch->size = 0;
  tc_json_unescape(scratch, inside);
  return tc_buf_view(scratch);
}

// From inside a string to past its closing quote.
static const uint8_t *skip_string(const uint8_t *at, const uint8_t *end) {
  while ((at = tc_json_skip_plain(at, end)) < end) {
    if (*at == '"') return at + 1;
    at += *at == '\\' && end - at > 1 ? 2 : 1;
  }
  return end;
}

// The length of the value that starts `text`.
static size_t value_length(tc_str text) {
  if (!text.size) return 0;
  const uint8_t *at = text.data, *end = at + text.size;
  for (size_t depth = 0; at < end;) {
    uint8_t byte = *at++;
    if (byte == '"') {
      at = skip_string(at, end);
      if (!depth) break;
    } else if (byte == '{' || byte == '[') {
      depth++;
    } else if (byte == '}' || byte == ']' || byte == ',') {
      if (!depth) return (size_t)(at - 1 - text.data);
      if (byte != ',' && !--depth) break;
    }
  }
  return (size_t)(at - text.data);
}

tc_json_children tc_json_children_of(tc_str value) {
  bool has_children = value.size > 2 && (tc_json_is_object(value) || tc_json_is_array(value));
  return (tc_json_children){has_children ? tc_str_skip(value, 1) : TC_STR(""), tc_json_is_object(value)};
}

static tc_str take_value(tc_str *rest) {
  tc_str value = tc_str_first(*rest, value_length(*rest));
  *rest = tc_str_skip(*rest, value.size + 1);
  return value;
}

bool tc_json_next(tc_json_children *children) {
  if (!children->rest.size) return false;
  if (children->is_object) children->key = tc_json_unquote(take_value(&children->rest));
  children->value = take_value(&children->rest);
  return true;
}

size_t tc_json_count(tc_str value) {
  size_t count = 0;
  for (tc_json_children each = tc_json_children_of(value); tc_json_next(&each);) count++;
  return count;
}

tc_str tc_json_get(tc_str object, const char *key) {
  tc_str wanted = tc_str_of(key);
  for (tc_json_children each = tc_json_children_of(object); each.is_object && tc_json_next(&each);) {
    if (tc_str_equals(each.key, wanted)) return each.value;
  }
  return TC_STR("");
}

typedef struct {
  bool is_negative;
  tc_str whole;
  tc_str fraction;
  int64_t exponent;
} decimal;

static bool split_decimal(tc_str text, decimal *parts) {
  *parts = (decimal){.is_negative = tc_take_prefix(&text, TC_STR("-"))};
  parts->whole = tc_str_first(text, tc_count_digits(text));
  text = tc_str_skip(text, parts->whole.size);
  if (tc_take_prefix(&text, TC_STR("."))) {
    parts->fraction = tc_str_first(text, tc_count_digits(text));
    text = tc_str_skip(text, parts->fraction.size);
  }
  if (text.size && ((text.data[0] | 0x20) != 'e' || !tc_str_to_int(tc_str_skip(text, 1), &parts->exponent)))
    return false;
  size_t digit_count = parts->whole.size + parts->fraction.size;
  return digit_count && digit_count <= TC_MAX_JSON_NUMBER_BYTES;
}

static unsigned digit_at(const decimal *parts, size_t index) {
  if (index < parts->whole.size) return parts->whole.data[index] - (unsigned)'0';
  index -= parts->whole.size;
  return index < parts->fraction.size ? parts->fraction.data[index] - (unsigned)'0' : 0;
}

// The value of eight digits at once: neighbours are joined into twos, fours and then all eight. False if they are not.
TC_INLINE bool read_eight_digits(const uint8_t *at, uint64_t *value) {
  if (tc_skip_digits(at, at + 8) != at + 8) return false;
  uint64_t ones = tc_load_u64(at) & 0x0f0f0f0f0f0f0f0fU;
  uint64_t twos = (ones * 10 + (ones >> 8)) & 0x00ff00ff00ff00ffU;
  uint64_t fours = (twos * 100 + (twos >> 16)) & 0x0000ffff0000ffffU;
  *value = (uint32_t)(fours * 10000 + (fours >> 32));
  return true;
}

// Nearly every time is digits with a short fraction. This takes one pass, where the general way takes two.
TC_INLINE bool scale_plain(tc_str text, int decimals, int64_t *value) {
  uint64_t magnitude = 0;
  size_t at = text.size >= 8 && read_eight_digits(text.data, &magnitude) ? 8 : 0;
  for (; at < text.size && tc_is_digit(text.data[at]); at++) magnitude = magnitude * 10 + (text.data[at] & 15U);
  if (!at || at + (size_t)decimals > 19) return false;
  if (at < text.size && text.data[at++] != '.') return false;
  for (; decimals && at < text.size && tc_is_digit(text.data[at]); at++, decimals--)
    magnitude = magnitude * 10 + (text.data[at] & 15U);
  for (; decimals; decimals--) magnitude *= 10;
  if (at < text.size || magnitude > INT64_MAX) return false;
  *value = (int64_t)magnitude;
  return true;
}

static TC_NOINLINE bool scale_any(tc_str text, int decimals, int64_t *value) {
  decimal parts;
  if (!split_decimal(text, &parts)) return false;
  // Past this, any number is zero or too large.
  const int64_t far = 2 * (int64_t)TC_MAX_JSON_NUMBER_BYTES;
  int64_t kept = (int64_t)parts.whole.size + decimals + TC_MAX(-far, TC_MIN(far, parts.exponent));
  uint64_t magnitude = 0;
  for (int64_t index = 0; index < kept; index++) {
    if (magnitude > (uint64_t)INT64_MAX / 10) return false;
    magnitude = magnitude * 10 + digit_at(&parts, (size_t)index);
  }
  magnitude += kept >= 0 && digit_at(&parts, (size_t)kept) >= 5;
  if (magnitude > INT64_MAX) return false;
  *value = parts.is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
  return true;
}

bool tc_decimal_scale(tc_str text, int decimals, int64_t *value) {
  return scale_plain(text, decimals, value) || scale_any(text, decimals, value);
}

bool tc_json_double(tc_str value, double *number) {
  tc_str text = tc_json_unquote(value);
  decimal parts;
  if (text.size > TC_MAX_JSON_NUMBER_BYTES || !split_decimal(text, &parts)) return false;
  size_t digit_count = parts.whole.size + parts.fraction.size;
  if (digit_count <= 19 && !parts.exponent) {
    uint64_t digits = 0;
    double divisor = 1;
    for (size_t index = 0; index < digit_count; index++) digits = digits * 10 + digit_at(&parts, index);
    for (size_t index = 0; index < parts.fraction.size; index++) divisor *= 10;
    // Both numbers are exact, so the quotient is rounded once. strtod is far slower in wasm.
    if (digits <= (uint64_t)1 << 53) {
      *number = (parts.is_negative ? -(double)digits : (double)digits) / divisor;
      return true;
    }
  }
  char terminated[TC_MAX_JSON_NUMBER_BYTES + 1];
  *tc_copy((uint8_t *)terminated, text.data, text.size) = 0;
  *number = strtod(terminated, NULL);
  return true;
}
