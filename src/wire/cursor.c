#include "wire/cursor.h"

TC_NOINLINE const uint8_t *tc_read_long_varint(const uint8_t *at, const uint8_t *end, uint64_t *value) {
  uint64_t sum = 0;
  unsigned shift = 0;
  if (end - at >= 8) {
    size_t size;
    *value = sum = tc_varint_in_word(tc_load_u64(at), &size);
    if (size <= 8) return at + size;
    at += 8;
    shift = 56;
  }
  for (; at != end && shift < 64; shift += 7) {
    *value = sum |= (uint64_t)(*at & 0x7f) << shift;
    if (*at++ < 0x80) return at;
  }
  return NULL;
}

TC_NOINLINE bool tc_cursor_next_cold(tc_cursor *cursor, tc_field *field) { return tc_cursor_next(cursor, field); }

TC_NOINLINE tc_field tc_find_field(tc_str message, uint32_t number) {
  tc_field found = {0};
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == number) found = field;
  }
  return found;
}
