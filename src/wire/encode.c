#include "wire/encode.h"

void tc_put_varint(tc_buf *out, uint64_t value) {
  uint8_t *at = tc_buf_reserve(out, TC_MAX_VARINT_BYTES);
  if (at) tc_buf_commit(out, tc_encode_varint(at, value));
}

void tc_put_tag(tc_buf *out, uint32_t number, tc_wire_type type) { tc_put_varint(out, (uint64_t)number << 3 | type); }

void tc_put_varint_field(tc_buf *out, uint32_t number, uint64_t value) {
  tc_put_tag(out, number, TC_WIRE_VARINT);
  tc_put_varint(out, value);
}

void tc_put_bytes_field(tc_buf *out, uint32_t number, tc_str bytes) {
  tc_put_tag(out, number, TC_WIRE_BYTES);
  tc_put_varint(out, bytes.size);
  tc_buf_put(out, bytes);
}
