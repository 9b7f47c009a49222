#include "wire/cursor.h"

TC_NOINLINE const uint8_t *tc_read_long_varint(const uint8_t *at, const uint8_t *end, uint64_t *value) {
  uint64_t sum = 0;
  unsigned shift = 0;
  // Times and uuids take 7 to 10 bytes. Reading the first eight as one word spares a mispredicted loop.
  if (end - at >= 8) {
    uint64_t word = tc_load_u64(at);
    uint64_t stops = ~word & 0x8080808080808080U;
    uint64_t up_to_first_stop = stops ^ (stops - 1);
    // Each step closes the gaps between pairs of groups: of 7 bits, then of 14, then of 28.
    sum = word & up_to_first_stop & 0x7f7f7f7f7f7f7f7fU;
    sum = (sum & 0x007f007f007f007fU) | (sum & 0x7f007f007f007f00U) >> 1;
    sum = (sum & 0x00003fff00003fffU) | (sum & 0x3fff00003fff0000U) >> 2;
    sum = (sum & 0x000000000fffffffU) | (sum & 0x0fffffff00000000U) >> 4;
    *value = sum;
    if (stops) return at + __builtin_ctzll(stops) / 8 + 1;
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
