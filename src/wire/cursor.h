// The one reader of protobuf wire bytes. Fields are views into the input, and no read passes its end.
#pragma once

#include "base/str.h"

typedef enum { TC_WIRE_VARINT = 0, TC_WIRE_FIXED64 = 1, TC_WIRE_BYTES = 2, TC_WIRE_FIXED32 = 5 } tc_wire_type;

enum { TC_MAX_VARINT_BYTES = 10, TC_MAX_FIELD_NUMBER = (1 << 29) - 1 };

typedef struct {
  const uint8_t *at;
  const uint8_t *end;
} tc_cursor;

// A field of an unexpected wire type reads as 0 or as empty, so a switch on the number alone is safe.
typedef struct {
  uint32_t number;
  tc_wire_type type;
  uint64_t value;
  tc_str bytes;
} tc_field;

TC_INLINE tc_cursor tc_cursor_over(tc_str bytes) {
  return (tc_cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data};
}

TC_INLINE size_t tc_cursor_left(const tc_cursor *cursor) { return (size_t)(cursor->end - cursor->at); }

// After the last field: whether all bytes were well-formed fields.
TC_INLINE bool tc_cursor_is_done(const tc_cursor *cursor) { return cursor->at == cursor->end; }

// The value of the varint that starts these eight bytes, or of all of them if it goes on. Sets `size` to its length, or
// to more than 8. Times and uuids take 7 to 10 bytes, and reading them as a word spares a mispredicted loop.
TC_INLINE uint64_t tc_varint_in_word(uint64_t word, size_t *size) {
  uint64_t stops = ~word & 0x8080808080808080U;
  uint64_t up_to_first_stop = stops ^ (stops - 1);
  *size = stops ? (size_t)__builtin_ctzll(stops) / 8 + 1 : 9;
  // Each step closes the gaps between pairs of groups: of 7 bits, then of 14, then of 28.
  uint64_t sum = word & up_to_first_stop & 0x7f7f7f7f7f7f7f7fU;
  sum = (sum & 0x007f007f007f007fU) | (sum & 0x7f007f007f007f00U) >> 1;
  sum = (sum & 0x00003fff00003fffU) | (sum & 0x3fff00003fff0000U) >> 2;
  return (sum & 0x000000000fffffffU) | (sum & 0x0fffffff00000000U) >> 4;
}

// Returns the end of the varint at `at`, or NULL.
const uint8_t *tc_read_long_varint(const uint8_t *at, const uint8_t *end, uint64_t *value);

// False, and the cursor stays, when the bytes run out or make no varint.
TC_INLINE bool tc_cursor_varint(tc_cursor *cursor, uint64_t *value) {
  const uint8_t *at = cursor->at;
  if (TC_UNLIKELY(at == cursor->end)) return false;
  if (TC_LIKELY(at[0] < 0x80)) {
    *value = at[0];
    cursor->at = at + 1;
  } else if (at + 1 != cursor->end && at[1] < 0x80) {
    *value = (at[0] & 0x7fU) | (uint32_t)at[1] << 7;
    cursor->at = at + 2;
  } else {
    // Its own variable, so that the caller's need not leave its register.
    uint64_t long_value;
    at = tc_read_long_varint(at, cursor->end, &long_value);
    if (TC_UNLIKELY(!at)) return false;
    *value = long_value;
    cursor->at = at;
  }
  return true;
}

// The same, for hot places where the length varies from one varint to the next. It has no branch on the length.
TC_INLINE bool tc_cursor_any_varint(tc_cursor *cursor, uint64_t *value) {
  size_t size = 9;
  if (TC_LIKELY(tc_cursor_left(cursor) >= 8)) *value = tc_varint_in_word(tc_load_u64(cursor->at), &size);
  if (TC_LIKELY(size <= 8)) {
    cursor->at += size;
    return true;
  }
  uint64_t long_value;
  const uint8_t *end = tc_read_long_varint(cursor->at, cursor->end, &long_value);
  if (!end) return false;
  *value = long_value;
  cursor->at = end;
  return true;
}

// One value without a tag, as in a packed list. `type` is not TC_WIRE_BYTES.
TC_INLINE bool tc_cursor_scalar(tc_cursor *cursor, tc_wire_type type, uint64_t *value) {
  if (type == TC_WIRE_VARINT) return tc_cursor_varint(cursor, value);
  size_t size = type == TC_WIRE_FIXED64 ? 8 : 4;
  if ((type != TC_WIRE_FIXED64 && type != TC_WIRE_FIXED32) || tc_cursor_left(cursor) < size) return false;
  *value = size == 8 ? tc_load_u64(cursor->at) : tc_load_u32(cursor->at);
  cursor->at += size;
  return true;
}

// A length and then that many bytes.
TC_INLINE bool tc_cursor_bytes(tc_cursor *cursor, tc_str *bytes) {
  tc_cursor next = *cursor;
  uint64_t size;
  if (!tc_cursor_varint(&next, &size) || size > tc_cursor_left(&next)) return false;
  *bytes = (tc_str){next.at, (size_t)size};
  cursor->at = next.at + size;
  return true;
}

// False, and the cursor stays, at the end or at a malformed field.
TC_INLINE bool tc_cursor_next(tc_cursor *cursor, tc_field *field) {
  tc_cursor next = *cursor;
  uint64_t tag;
  if (!tc_cursor_varint(&next, &tag) || TC_UNLIKELY(tag < 8 || tag > UINT32_MAX)) return false;
  *field = (tc_field){.number = (uint32_t)tag >> 3, .type = (tc_wire_type)(tag & 7)};
  if (field->type == TC_WIRE_BYTES ? !tc_cursor_bytes(&next, &field->bytes)
                                   : !tc_cursor_scalar(&next, field->type, &field->value)) {
    return false;
  }
  *cursor = next;
  return true;
}

// The same, not inlined: for cold code, where size matters more.
bool tc_cursor_next_cold(tc_cursor *cursor, tc_field *field);

// Runs the next statement with `field` set to each field of the message `bytes`. For cold code.
// NOLINTBEGIN(bugprone-macro-parentheses): `field` is declared here
#define TC_EACH_FIELD(field, bytes)                                                                     \
  for (tc_cursor field##_cursor = tc_cursor_over(bytes), *field##_once = &field##_cursor; field##_once; \
       field##_once = NULL)                                                                             \
    for (tc_field field; tc_cursor_next_cold(&field##_cursor, &field);)
// NOLINTEND(bugprone-macro-parentheses)

// The last occurrence of a field. Its `number` is 0 if there is none.
tc_field tc_find_field(tc_str message, uint32_t number);

static inline double tc_double_from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline float tc_float_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline int64_t tc_unzigzag(uint64_t value) { return (int64_t)((value >> 1) ^ (0 - (value & 1))); }

// The values of one occurrence of a repeated number field, which may or may not be packed.
typedef struct {
  tc_cursor packed;
  tc_wire_type type;
  bool has_single;
  uint64_t single;
} tc_values;

TC_INLINE tc_values tc_values_of(const tc_field *field, tc_wire_type type) {
  return (tc_values){tc_cursor_over(field->bytes), type, field->type != TC_WIRE_BYTES, field->value};
}

TC_INLINE bool tc_values_next(tc_values *values, uint64_t *value) {
  if (!values->has_single) return tc_cursor_scalar(&values->packed, values->type, value);
  values->has_single = false;
  *value = values->single;
  return true;
}
