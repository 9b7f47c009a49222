#include "input/text/packed.h"

#include "input/unwrap/layer.h"

// 64 for white space, padding and anything else.
static unsigned base64_value(uint8_t byte) {
  if (byte >= 'A' && byte <= 'Z') return byte - (unsigned)'A';
  if (byte >= 'a' && byte <= 'z') return byte - (unsigned)'a' + 26;
  if (tc_is_digit(byte)) return byte - (unsigned)'0' + 52;
  return byte == '+' ? 62 : byte == '/' ? 63 : 64;
}

static void feed(tc_packed_script *self, tc_str text) {
  uint8_t *room = tc_input_room(self->input, text.size);
  size_t size = 0;
  for (size_t at = 0; room && at < text.size; at++) {
    unsigned value = base64_value(text.data[at]);
    if (value == 64) continue;
    self->bits = self->bits << 6 | value;
    self->bit_count += 6;
    if (self->bit_count < 8) continue;
    self->bit_count -= 8;
    room[size++] = (uint8_t)(self->bits >> self->bit_count);
  }
  // Feeding nothing would end the input.
  if (size || !text.size) tc_input_feed(self->input, size);
}

tc_text_state tc_packed_script_next(tc_packed_script *packed, tc_ctx *ctx, tc_str *script, bool is_last,
                                    tc_position *position, tc_text_item *item) {
  if (!packed->input) {
    packed->input = tc_input_create(ctx);
    packed->reader = tc_text_reader_create_inner(ctx, packed->input);
  }
  if (tc_failed(ctx)) return TC_TEXT_ENDED;
  tc_text_state state = tc_text_reader_next(packed->reader, item);
  if (state == TC_TEXT_STARVED && (script->size || is_last)) {
    feed(packed, *script);
    tc_position_take_lines(position, script, script->size);
    return TC_TEXT_PAUSE;
  }
  if (state != TC_TEXT_ENDED) return state;
  tc_text_reader_destroy(packed->reader);
  tc_input_destroy(packed->input);
  *packed = (tc_packed_script){0};
  return state;
}
