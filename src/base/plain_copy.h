// Copies text and checks it in one pass. Nearly all text of a trace needs no escaping.
#pragma once

#include "base/json_text.h"

// Copies `text` to `to`, and returns whether all of it is plain ASCII in the sense of tc_json_plain_length.
TC_INLINE bool tc_copy_if_plain(uint8_t *to, tc_str text) {
  const uint8_t *from = text.data;
  size_t size = text.size;
  tc_byte_lanes last;
  if (size >= 16) {
    for (size_t at = 0; at < size - 16; at += 16) {
      memcpy(&last, from + at, 16);
      memcpy(to + at, &last, 16);
      if (tc_json_plain_lanes(last) < 16) return false;
    }
    memcpy(&last, from + size - 16, 16);
    memcpy(to + size - 16, &last, 16);
  } else if (size >= 4) {
    // Four overlapping words cover any such size, with no further branch to mispredict.
    typedef uint32_t quarters __attribute__((vector_size(16)));
    size_t inner = size / 8 * 4;
    const size_t places[] = {0, inner, size - 4 - inner, size - 4};
    uint32_t words[4];
    for (int index = 0; index < 4; index++) words[index] = tc_load_u32(from + places[index]);
    for (int index = 0; index < 4; index++) memcpy(to + places[index], &words[index], 4);
    last = (tc_byte_lanes)(quarters){words[0], words[1], words[2], words[3]};
  } else {
    return tc_json_skip_plain(to, tc_copy(to, from, size)) == to + size;
  }
  return tc_json_plain_lanes(last) == 16;
}
