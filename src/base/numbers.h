// Numbers as text. Each function writes at `at`, which needs TC_NUMBER_ROOM bytes however short the number is, and
// returns the end of the text. They are 20 to 30 times faster in wasm than snprintf.
#pragma once

#include "base/str.h"

enum { TC_NUMBER_ROOM = 32 };

// Copies a string literal, returning its end.
#define TC_PRINT(at, literal) ((uint8_t *)memcpy(at, "" literal, sizeof(literal) - 1) + (sizeof(literal) - 1))

// By value: its three digits, the leading one in the lowest byte; and in the highest, how many are leading zeros.
// Most numbers of a trace are small, and for those a look-up is a fifth of the instructions that arithmetic needs.
extern const uint32_t tc_three_digits[1000];

// Exactly three or six digits, of a value that fits them.
TC_INLINE uint8_t *tc_print_three_digits(uint8_t *at, uint32_t value) {
  return (uint8_t *)memcpy(at, &tc_three_digits[value], sizeof *tc_three_digits) + 3;
}

TC_INLINE uint8_t *tc_print_six_digits(uint8_t *at, uint32_t value) {
  uint32_t thousands = value / 1000;
  return tc_print_three_digits(tc_print_three_digits(at, thousands), value - thousands * 1000);
}

TC_INLINE uint8_t *tc_print_below_thousand(uint8_t *at, uint32_t value) {
  uint32_t leading_zeros = tc_three_digits[value] >> 24, text = tc_three_digits[value] >> 8 * leading_zeros;
  return (uint8_t *)memcpy(at, &text, sizeof text) + 3 - leading_zeros;
}

// For 1000 and more.
uint8_t *tc_print_long_uint(uint8_t *at, uint64_t value);

TC_INLINE uint8_t *tc_print_uint(uint8_t *at, uint64_t value) {
  return value < 1000 ? tc_print_below_thousand(at, (uint32_t)value) : tc_print_long_uint(at, value);
}

// With leading zeros up to three digits.
TC_INLINE uint8_t *tc_print_padded(uint8_t *at, uint64_t value) {
  return TC_LIKELY(value < 1000) ? tc_print_three_digits(at, (uint32_t)value) : tc_print_long_uint(at, value);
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
