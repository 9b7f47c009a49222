#include "base/json_text.h"

#include <math.h>

#include "base/numbers.h"
#include "base/plain_copy.h"
#include "base/words.h"

// The length of the sequence that starts `text` or, if that is invalid, of the part that one U+FFFD stands for.
static size_t scan_utf8(tc_str text, bool *is_valid) {
  uint8_t lead = text.data[0];
  *is_valid = lead < 0x80;
  if (lead < 0xc2 || lead > 0xf4) return 1;
  size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // These bounds on the second byte rule out overlong forms, surrogates and what lies past U+10FFFF.
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (size_t at = 1; at < length; at++) {
    if (at == text.size || text.data[at] < low || text.data[at] > high) return at;
    low = 0x80;
    high = 0xbf;
  }
  *is_valid = true;
  return length;
}

size_t tc_utf8_length(tc_str text) {
  bool is_valid;
  size_t length = scan_utf8(text, &is_valid);
  return is_valid ? length : 0;
}

size_t tc_json_plain_length(tc_str text) {
  if (!text.size) return 0;
  const uint8_t *end = text.data + text.size;
  // Two overlapping loads cover the last bytes at once. They are usually plain, and then need no loop.
  size_t odd_bytes = text.size % 16;
  if (text.size >= 8) {
    tc_word_lanes last = {tc_load_u64(end - TC_MAX(odd_bytes, 8)), tc_load_u64(end - 8)};
    if (tc_json_plain_lanes((tc_byte_lanes)last) == 16) {
      size_t plain = (size_t)(tc_json_skip_plain(text.data, end - odd_bytes) - text.data);
      return plain == text.size - odd_bytes ? text.size : plain;
    }
  }
  return (size_t)(tc_json_skip_plain(text.data, end) - text.data);
}

TC_NOINLINE size_t tc_json_measure_room(tc_str text) {
  const uint8_t *end = text.data + text.size;
  size_t room = text.size;
  for (const uint8_t *at = text.data; (at = tc_json_skip_plain(at, end)) < end; at++) room += TC_JSON_MAX_EXPANSION - 1;
  return room;
}

static uint8_t *print_escape(uint8_t *at, uint8_t byte) {
  static const char LETTERS[] = {
      ['"'] = '"', ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
  if (!LETTERS[byte]) return tc_print_hex(TC_PRINT(at, "\\u"), byte, 4);
  at[0] = '\\';
  at[1] = (uint8_t)LETTERS[byte];
  return at + 2;
}

uint8_t *tc_json_print_escaped(uint8_t *at, tc_str text) {
  if (TC_LIKELY(tc_copy_if_plain(at, text))) return at + text.size;
  for (;;) {
    size_t plain = tc_json_plain_length(text);
    at = tc_copy(at, text.data, plain);
    if (plain == text.size) return at;
    text = tc_str_skip(text, plain);
    size_t length = 1;
    if (text.data[0] < 0x80) {
      at = print_escape(at, text.data[0]);
    } else {
      bool is_valid;
      length = scan_utf8(text, &is_valid);
      at = is_valid ? tc_copy(at, text.data, length) : TC_PRINT(at, "\xef\xbf\xbd");
    }
    text = tc_str_skip(text, length);
  }
}

void tc_json_put_escaped(tc_buf *out, tc_str text) {
  // In pieces, so that a huge string does not reserve six times its size.
  const size_t piece_bytes = 1 << 16;
  while (text.size) {
    size_t size = TC_MIN(text.size, piece_bytes);
    while (size < text.size && size < piece_bytes + 3 && tc_is_continuation(text.data[size])) size++;
    uint8_t *at = tc_buf_reserve(out, size * TC_JSON_MAX_EXPANSION);
    if (!at) return;
    tc_buf_commit(out, tc_json_print_escaped(at, tc_str_first(text, size)));
    text = tc_str_skip(text, size);
  }
}

void tc_json_put_string(tc_buf *out, tc_str text) {
  tc_buf_put_byte(out, '"');
  tc_json_put_escaped(out, text);
  tc_buf_put_byte(out, '"');
}

void tc_json_put_double(tc_buf *out, double value) {
  if (!isfinite(value)) {
    tc_buf_put(out, isnan(value) ? TC_STR("\"NaN\"") : value > 0 ? TC_STR("\"Infinity\"") : TC_STR("\"-Infinity\""));
    return;
  }
  uint8_t *at = tc_buf_reserve(out, TC_NUMBER_ROOM);
  if (at) tc_buf_commit(out, tc_print_double(at, value));
}
