// Numbers as text. Each function writes at `at`, which needs TC_NUMBER_ROOM bytes however short the number is, and
// returns the end of the text. They are 20 to 30 times faster in wasm than snprintf.
#pragma once

#include "base/str.h"

enum { TC_NUMBER_ROOM = 32 };

// Copies a string literal, returning its end.
#define TC_PRINT(at, literal) ((uint8_t *)memcpy(at, "" literal, sizeof(literal) - 1) + (sizeof(literal) - 1))

// The eight decimal digits of a value below 10^8, one to a byte, the leading one lowest. Splitting all parts at once
// by multiplication needs neither a loop nor a table.
TC_INLINE uint64_t tc_eight_digits(uint32_t value) {
  uint64_t high = value / 10000;
  uint64_t fours = high | (uint64_t)(value - high * 10000) << 32;
  uint64_t hundreds = (fours * 10486 >> 20) & 0x7f0000007fU;
  uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;
  return tens | (twos - tens * 10) << 8;
}

// Exactly `width` digits, from 1 to 8, of a value that fits them.
TC_INLINE uint8_t *tc_print_padded(uint8_t *at, uint32_t value, unsigned width) {
  uint64_t text = (tc_eight_digits(value) | 0x3030303030303030U) >> (8 * (8 - width));
  memcpy(at, &text, sizeof text);
  return at + width;
}

uint8_t *tc_print_long_uint(uint8_t *at, uint64_t value);

TC_INLINE uint8_t *tc_print_uint(uint8_t *at, uint64_t value) {
  if (value >= 100000000) return tc_print_long_uint(at, value);
  uint64_t digits = tc_eight_digits((uint32_t)value);
  unsigned leading_zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
  uint64_t text = (digits | 0x3030303030303030U) >> (8 * leading_zeros);
  memcpy(at, &text, sizeof text);
  return at + 8 - leading_zeros;
}

TC_INLINE uint8_t *tc_print_int(uint8_t *at, int64_t value) {
  *at = '-';
  return tc_print_uint(at + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

// Lower case, without 0x, padded with zeros to `min_digits` (1 to 16).
uint8_t *tc_print_hex(uint8_t *at, uint64_t value, unsigned min_digits);

// Nanoseconds as microseconds, with up to three decimals.
uint8_t *tc_print_microseconds(uint8_t *at, int64_t ns);

// The fewest digits that read back as exactly `value`, which must be finite. The result is a JSON number.
uint8_t *tc_print_double(uint8_t *at, double value);
