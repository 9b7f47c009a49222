#include "packets/text_values.h"

#include <math.h>
#include <stdlib.h>

#include "base/words.h"
#include "packets/text_lexer.h"
#include "wire/encode.h"

// Reads digits from the start of `text` while they fit, and returns how many.
static size_t read_digits(tc_str text, unsigned base, uint64_t *value) {
  size_t count = 0;
  for (*value = 0; count < text.size; count++) {
    unsigned digit = tc_hex_value(text.data[count]);
    // Only a huge value needs the division that tells whether one more digit fits.
    if (digit >= base || (*value > UINT64_MAX / 32 && *value > (UINT64_MAX - digit) / base)) break;
    *value = *value * base + digit;
  }
  return count;
}

static bool is_hex(tc_str word) { return word.size > 2 && word.data[0] == '0' && (word.data[1] | 0x20) == 'x'; }

// From -`lowest` to `highest`.
static bool read_integer(tc_str word, uint64_t lowest, uint64_t highest, uint64_t *bits) {
  bool is_negative = tc_take_prefix(&word, TC_STR("-"));
  unsigned base = is_hex(word) ? 16 : tc_str_starts_with(word, TC_STR("0")) ? 8 : 10;
  if (base == 16) word = tc_str_skip(word, 2);
  uint64_t magnitude;
  if (!word.size || read_digits(word, base, &magnitude) < word.size) return false;
  *bits = is_negative ? 0 - magnitude : magnitude;
  return magnitude <= (is_negative ? lowest : highest);
}

static bool read_real(tc_str word, bool is_float, uint64_t *bits) {
  char text[TC_MAX_WORD_BYTES + 1], *end;
  *tc_copy((uint8_t *)text, word.data, word.size) = 0;
  if (is_float) {
    float value = strtof(text, &end);
    *bits = tc_load_u32((const uint8_t *)&value);
  } else {
    double value = strtod(text, &end);
    *bits = tc_load_u64((const uint8_t *)&value);
  }
  bool is_infinite = is_float ? isinf(tc_float_from_bits((uint32_t)*bits)) : isinf(tc_double_from_bits(*bits));
  if (end == text || (is_infinite && !strpbrk(text, "iI"))) return false;
  return !*end || ((*end == 'f' || *end == 'F') && !end[1]);
}

static bool read_bool(tc_str word, uint64_t *bits) {
  static const char *const SPELLINGS[] = {"false", "true", "False", "True", "f", "t", "0", "1"};
  for (size_t index = 0; index < TC_COUNT_OF(SPELLINGS); index++) {
    *bits = index % 2;
    if (tc_str_equals(word, tc_str_of(SPELLINGS[index]))) return true;
  }
  return false;
}

bool tc_text_read_scalar(tc_str word, tc_field_type type, uint64_t *bits) {
  uint64_t highest = INT64_MAX;
  switch (type) {
    case TC_TYPE_DOUBLE:
    case TC_TYPE_FLOAT: return read_real(word, type == TC_TYPE_FLOAT, bits);
    case TC_TYPE_BOOL: return read_bool(word, bits);
    case TC_TYPE_UINT32:
    case TC_TYPE_FIXED32: return read_integer(word, 0, UINT32_MAX, bits);
    case TC_TYPE_UINT64:
    case TC_TYPE_FIXED64: return read_integer(word, 0, UINT64_MAX, bits);
    case TC_TYPE_ENUM:
    case TC_TYPE_INT32:
    case TC_TYPE_SINT32:
    case TC_TYPE_SFIXED32: highest = INT32_MAX; break;
    default: break;
  }
  if (!read_integer(word, highest + 1, highest, bits)) return false;
  if (type == TC_TYPE_SINT32 || type == TC_TYPE_SINT64) *bits = tc_zigzag(*bits);
  return true;
}

const char *tc_text_expected_scalar(tc_field_type type) {
  switch (type) {
    case TC_TYPE_DOUBLE: return "a double";
    case TC_TYPE_FLOAT: return "a float";
    case TC_TYPE_BOOL: return "true or false";
    case TC_TYPE_ENUM: return "one of the enum's values";
    case TC_TYPE_UINT32:
    case TC_TYPE_FIXED32: return "an unsigned 32-bit integer";
    case TC_TYPE_UINT64:
    case TC_TYPE_FIXED64: return "an unsigned 64-bit integer";
    case TC_TYPE_INT32:
    case TC_TYPE_SINT32:
    case TC_TYPE_SFIXED32: return "a signed 32-bit integer";
    case TC_TYPE_STRING:
    case TC_TYPE_BYTES: return "a string in quotes";
    case TC_TYPE_MESSAGE: return "'{'";
    default: return "a signed 64-bit integer";
  }
}

bool tc_text_read_untyped(tc_str word, tc_wire_type *type, uint64_t *bits) {
  size_t hex_digits = is_hex(word) ? word.size - 2 : 0;
  *type = hex_digits == 8 ? TC_WIRE_FIXED32 : hex_digits == 16 ? TC_WIRE_FIXED64 : TC_WIRE_VARINT;
  return read_integer(word, (uint64_t)INT64_MAX + 1, UINT64_MAX, bits);
}

static uint8_t *put_utf8(uint8_t *at, uint32_t code) {
  static const uint8_t LEADING_BITS[] = {0, 0xc0, 0xe0, 0xf0};
  unsigned further = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *at++ = (uint8_t)(LEADING_BITS[further] | code >> (6 * further));
  while (further--) *at++ = (uint8_t)(0x80 | (code >> (6 * further) & 0x3f));
  return at;
}

static size_t read_unicode(tc_str text, uint8_t **out) {
  size_t digits = text.data[0] == 'u' ? 4 : 8, size = 1 + digits;
  uint64_t code, low;
  if (read_digits(tc_str_first(tc_str_skip(text, 1), digits), 16, &code) < digits) return 0;
  tc_str rest = tc_str_skip(text, size);
  bool is_high_surrogate = code >= 0xd800 && code < 0xdc00;
  if (is_high_surrogate && tc_str_starts_with(rest, TC_STR("\\u")) &&
      read_digits(tc_str_first(tc_str_skip(rest, 2), 4), 16, &low) && low >= 0xdc00 && low < 0xe000) {
    code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    size += 6;
  }
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return 0;
  *out = put_utf8(*out, (uint32_t)code);
  return size;
}

size_t tc_text_read_escape(tc_str text, uint8_t **out) {
  if (!text.size) return 0;
  if (text.data[0] == 'u' || text.data[0] == 'U') return read_unicode(text, out);
  const tc_str letters = TC_STR("abfnrtv\\'\"?");
  size_t letter = tc_str_find(letters, text.data[0]), size = 1;
  uint64_t value = 0;
  if (letter < letters.size) {
    value = (uint8_t) "\a\b\f\n\r\t\v\\'\"?"[letter];
  } else if ((text.data[0] | 0x20) == 'x') {
    size = read_digits(tc_str_first(tc_str_skip(text, 1), 2), 16, &value);
    size += size > 0;
  } else {
    size = read_digits(tc_str_first(text, 3), 8, &value);
  }
  *(*out)++ = (uint8_t)value;
  return value <= UINT8_MAX ? size : 0;
}
