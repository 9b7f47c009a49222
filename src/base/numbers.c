#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

uint8_t *tc_print_long_uint(uint8_t *at, uint64_t value) {
  uint64_t high = value / 100000000;
  return tc_print_padded(tc_print_uint(at, high), (uint32_t)(value - high * 100000000), 8);
}

uint8_t *tc_print_hex(uint8_t *at, uint64_t value, unsigned min_digits) {
  unsigned bits = 64 - (unsigned)__builtin_clzll(value | 1);
  unsigned digits = TC_MAX((bits + 3) / 4, min_digits);
  for (unsigned place = digits; place--; value >>= 4) at[place] = (uint8_t) "0123456789abcdef"[value & 15];
  return at + digits;
}

uint8_t *tc_print_microseconds(uint8_t *at, int64_t ns) {
  if (ns < 0) *at++ = '-';
  uint64_t magnitude = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
  // One 64-bit division at most, since wasm engines do not all turn those into multiplications.
  uint64_t high = magnitude < 100000000 ? 0 : magnitude / 100000000;
  uint64_t digits = tc_eight_digits((uint32_t)(magnitude - high * 100000000));
  // Of those eight digits, five come before the point. Without `high`, their leading zeros go, all but the last.
  const uint64_t last_whole_digit = (uint64_t)1 << 32;
  unsigned leading_zeros = high ? 0 : (unsigned)__builtin_ctzll(digits | last_whole_digit) / 8;
  if (high) at = tc_print_uint(at, high);
  uint64_t whole = (digits | 0x3030303030303030U) >> (8 * leading_zeros);
  memcpy(at, &whole, sizeof whole);
  at += 5 - leading_zeros;
  uint32_t decimals = (uint32_t)(digits >> 40);
  if (!decimals) return at;
  uint32_t fraction = '.' | (decimals | 0x303030U) << 8;
  memcpy(at, &fraction, sizeof fraction);
  unsigned trailing_zeros = (unsigned)__builtin_clz(decimals << 8) / 8;
  return at + sizeof fraction - trailing_zeros;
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
  int size = 0;
  for (int precision = value >= 1e-5 && value < exact_below ? 16 : 15; precision <= 17; precision++) {
    size = snprintf((char *)at, TC_NUMBER_ROOM - 1, "%.*g", precision, value);
    if (precision == 17 || strtod((char *)at, NULL) == value) break;
  }
  return at + size;
}
