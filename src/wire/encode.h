// Writes protobuf wire bytes.
#pragma once

#include "base/buffer.h"
#include "wire/cursor.h"

// `at` needs TC_MAX_VARINT_BYTES. Returns the end.
TC_INLINE uint8_t *tc_encode_varint(uint8_t *at, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
  *at = (uint8_t)value;
  return at + 1;
}

static inline size_t tc_varint_size(uint64_t value) { return (size_t)(70 - __builtin_clzll(value | 1)) / 7; }
static inline uint64_t tc_zigzag(uint64_t value) { return value << 1 ^ (0 - (value >> 63)); }

void tc_put_varint(tc_buf *out, uint64_t value);
// One value without a tag. `type` is not TC_WIRE_BYTES.
void tc_put_scalar(tc_buf *out, tc_wire_type type, uint64_t value);
void tc_put_tag(tc_buf *out, uint32_t number, tc_wire_type type);
void tc_put_varint_field(tc_buf *out, uint32_t number, uint64_t value);
void tc_put_bytes_field(tc_buf *out, uint32_t number, tc_str bytes);
// A field as it was read.
void tc_put_field(tc_buf *out, const tc_field *field);

#define TC_FIELD_BIT(number) ((uint64_t)1 << (number))
// Copies the fields of a message as they are, but for those whose TC_FIELD_BIT is in `left_out`, or is not in `kept`.
void tc_put_fields_except(tc_buf *out, tc_str message, uint64_t left_out);
void tc_put_fields_among(tc_buf *out, tc_str message, uint64_t kept);

// A nested message, string or packed list whose length is not known yet: open it, put its content, and close it.
typedef struct {
  size_t start;
  size_t length_bytes;
} tc_nested;

// Leaves `length_bytes` for the length. A shorter length is padded, and a longer one moves the content on closing.
tc_nested tc_put_open_padded(tc_buf *out, uint32_t number, size_t length_bytes);
static inline tc_nested tc_put_open(tc_buf *out, uint32_t number) { return tc_put_open_padded(out, number, 1); }
void tc_put_close(tc_buf *out, tc_nested nested);
