#include "wire/encode.h"

void tc_put_varint(tc_buf *out, uint64_t value) {
  uint8_t *at = tc_buf_reserve(out, TC_MAX_VARINT_BYTES);
  if (at) tc_buf_commit(out, tc_encode_varint(at, value));
}

void tc_put_scalar(tc_buf *out, tc_wire_type type, uint64_t value) {
  if (type == TC_WIRE_VARINT) {
    tc_put_varint(out, value);
  } else {
    tc_buf_put(out, (tc_str){(const uint8_t *)&value, type == TC_WIRE_FIXED64 ? 8 : 4});
  }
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

void tc_put_field(tc_buf *out, const tc_field *field) {
  if (field->type == TC_WIRE_BYTES) {
    tc_put_bytes_field(out, field->number, field->bytes);
  } else {
    tc_put_tag(out, field->number, field->type);
    tc_put_scalar(out, field->type, field->value);
  }
}

// Bit 0 of `left_out` stands for all fields from 64 on.
void tc_put_fields_except(tc_buf *out, tc_str message, uint64_t left_out) {
  tc_cursor cursor = tc_cursor_over(message);
  tc_field field;
  for (const uint8_t *start = cursor.at; tc_cursor_next(&cursor, &field); start = cursor.at) {
    uint64_t bit = TC_FIELD_BIT(field.number < 64 ? field.number : 0);
    if (!(left_out & bit)) tc_buf_put(out, tc_str_between(start, cursor.at));
  }
}

void tc_put_fields_among(tc_buf *out, tc_str message, uint64_t kept) { tc_put_fields_except(out, message, ~kept | 1); }

tc_nested tc_put_open_padded(tc_buf *out, uint32_t number, size_t length_bytes) {
  tc_put_tag(out, number, TC_WIRE_BYTES);
  if (tc_buf_reserve(out, length_bytes)) out->size += length_bytes;
  return (tc_nested){out->size, length_bytes};
}

void tc_put_close(tc_buf *out, tc_nested nested) {
  if (!tc_buf_reserve(out, TC_MAX_VARINT_BYTES) || tc_failed(out->ctx)) return;
  size_t length = out->size - nested.start, width = TC_MAX(tc_varint_size(length), nested.length_bytes);
  uint8_t *at = out->data + nested.start - nested.length_bytes;
  if (width > nested.length_bytes) memmove(at + width, at + nested.length_bytes, length);
  out->size += width - nested.length_bytes;
  for (; width > 1; width--, length >>= 7) *at++ = (uint8_t)(length | 0x80);
  *at = (uint8_t)length;
}
