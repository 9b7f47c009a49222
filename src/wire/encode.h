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

void tc_put_varint(tc_buf *out, uint64_t value);
void tc_put_tag(tc_buf *out, uint32_t number, tc_wire_type type);
void tc_put_varint_field(tc_buf *out, uint32_t number, uint64_t value);
void tc_put_bytes_field(tc_buf *out, uint32_t number, tc_str bytes);
