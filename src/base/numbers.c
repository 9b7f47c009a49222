#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS(n) \
  (('0' + (n) / 100) | ('0' + (n) / 10 % 10) << 8 | ('0' + (n) % 10) << 16 | (((n) < 100) + ((n) < 10)) << 24)
#define FIVE(make, n, step) \
  make(n), make((n) + (step)), make((n) + 2 * (step)), make((n) + 3 * (step)), make((n) + 4 * (step))
#define TEN_FROM(n)                                                                                                \
  DIGITS(n), DIGITS((n) + 1), DIGITS((n) + 2), DIGITS((n) + 3), DIGITS((n) + 4), DIGITS((n) + 5), DIGITS((n) + 6), \
      DIGITS((n) + 7), DIGITS((n) + 8), DIGITS((n) + 9)
#define HUNDRED_FROM(n) FIVE(TEN_FROM, n, 10), FIVE(TEN_FROM, (n) + 50, 10)
const uint32_t tc_three_digits[1000] = {HUNDRED_FROM(0),   HUNDRED_FROM(100), HUNDRED_FROM(200), HUNDRED_FROM(300),
                                        HUNDRED_FROM(400), HUNDRED_FROM(500), HUNDRED_FROM(600), HUNDRED_FROM(700),
                                        HUNDRED_FROM(800), HUNDRED_FROM(900)};

TC_INLINE uint8_t *print_below_million(uint8_t *at, uint32_t value) {
  uint32_t thousands = value / 1000;
  if (!thousands) return tc_print_below_thousand(at, value);
  return tc_print_three_digits(tc_print_below_thousand(at, thousands), value - thousands * 1000);
}

TC_INLINE uint8_t *print_digits(uint8_t *at, uint64_t value) {
  if (value < 1000000) return print_below_million(at, (uint32_t)value);
  // Wasm engines do not all turn a 64-bit division into a multiplication.
  uint64_t millions = value <= UINT32_MAX ? (uint32_t)value / 1000000 : value / 1000000;
  at = millions < 1000000 ? print_below_million(at, (uint32_t)millions) : tc_print_long_uint(at, millions);
  return tc_print_six_digits(at, (uint32_t)(value - millions * 1000000));
}

TC_NOINLINE uint8_t *tc_print_long_uint(uint8_t *at, uint64_t value) { return print_digits(at, value); }

uint8_t *tc_print_hex(uint8_t *at, uint64_t value, unsigned min_digits) {
  unsigned bits = 64 - (unsigned)__builtin_clzll(value | 1);
  unsigned digits = TC_MAX((bits + 3) / 4, min_digits);
  for (unsigned place = digits; place--; value >>= 4) at[place] = (uint8_t) "0123456789abcdef"[value & 15];
  return at + digits;
}

uint8_t *tc_print_microseconds(uint8_t *at, int64_t ns) {
  if (ns < 0) *at++ = '-';
  uint64_t magnitude = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
  uint64_t whole = magnitude <= UINT32_MAX ? (uint32_t)magnitude / 1000 : magnitude / 1000;
  uint32_t decimals = (uint32_t)(magnitude - whole * 1000);
  at = print_digits(at, whole);
  if (!decimals) return at;
  at = tc_print_three_digits(TC_PRINT(at, "."), decimals);
  return at - (decimals % 10 == 0) - (decimals % 100 == 0);
}

// `digits` / 10^decimals
static uint8_t *print_scaled(uint8_t *at, uint64_t digits, unsigned decimals) {
  uint8_t text[TC_NUMBER_ROOM];
  size_t count = (size_t)(tc_print_uint(text, digits) - text);
  size_t whole = count > decimals ? count - decimals : 0;
  at = whole ? (uint8_t *)memcpy(at, text, whole) + whole : TC_PRINT(at, "0");
  if (!decimals) return at;
  *at++ = '.';
  for (size_t place = count; place < decimals; place++) *at++ = '0';
  return (uint8_t *)memcpy(at, text + whole, count - whole) + count - whole;
}

// Writes what printf's "%.16g" does if that reads back as `value`, and else what its "%.17g" does, in a twentieth of
// their time. NULL, for the rare values that need more care.
static uint8_t *print_long_fraction(uint8_t *at, double value) {
  __extension__ typedef unsigned __int128 wide;
  const uint64_t hidden_bit = (uint64_t)1 << 52, sixteen_digits = 1000000000000000;
  int exponent;
  // The value is exactly `mantissa` / 2^shift.
  uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p53);
  unsigned shift = (unsigned)(53 - exponent), decimals = 0;
  if (value < 1e-3 || value >= 1e15 || mantissa == hidden_bit) return NULL;
  wide scale = 1;
  for (; (mantissa * scale) >> shift < sixteen_digits; decimals++) scale *= 10;
  for (bool is_last_try = false;; is_last_try = true, scale *= 10, decimals++) {
    wide exact = mantissa * scale, half = (wide)1 << (shift - 1);
    uint64_t digits = (uint64_t)((exact + half) >> shift);
    wide rounded = (wide)digits << shift, error = rounded > exact ? rounded - exact : exact - rounded;
    // A reader takes the nearest double, and doubles are `scale` apart here.
    if (error == half || 2 * error == scale) return NULL;
    if (2 * error > scale && !is_last_try) continue;
    for (; decimals && digits % 10 == 0; decimals--) digits /= 10;
    return print_scaled(at, digits, decimals);
  }
}

uint8_t *tc_print_double(uint8_t *at, double value) {
  if (signbit(value)) *at++ = '-';
  value = fabs(value);
  // An integer below 2^53 and a power of ten up to 10^22 are exact, so their quotient is what a reader will get.
  const double exact_below = 1e15;
  double scale = 1;
  for (unsigned decimals = 0; decimals <= 20 && value * scale < exact_below; decimals++) {
    double digits = nearbyint(value * scale);
    if (digits / scale == value) return print_scaled(at, (uint64_t)digits, decimals);
    scale *= 10;
  }
  uint8_t *end = print_long_fraction(at, value);
  if (end) return end;
  int size = 0;
  for (int precision = value >= 1e-5 && value < exact_below ? 16 : 15; precision <= 17; precision++) {
    size = snprintf((char *)at, TC_NUMBER_ROOM - 1, "%.*g", precision, value);
    if (precision == 17 || strtod((char *)at, NULL) == value) break;
  }
  return at + size;
}
