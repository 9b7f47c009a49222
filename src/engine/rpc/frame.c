#include "engine/rpc/frame.h"

#include "wire/encode.h"

enum { LENGTH_BYTES = 4 };

size_t tc_frame_open(tc_buf *frame, uint32_t field) {
  tc_put_tag(frame, field, TC_WIRE_BYTES);
  tc_buf_put_fixed(frame, (uint8_t[LENGTH_BYTES]){0}, LENGTH_BYTES);
  return frame->size;
}

void tc_frame_close(tc_buf *frame, size_t start) {
  if (tc_failed(frame->ctx)) return;
  size_t length = frame->size - start;
  for (size_t at = start - LENGTH_BYTES; at < start; at++, length >>= 7) {
    frame->data[at] = (uint8_t)((length & 0x7f) | (at + 1 < start ? 0x80 : 0));
  }
}

void tc_frame_put_fields(tc_buf *frame, const ProtobufCMessage *message) {
  uint8_t *room = tc_buf_reserve(frame, protobuf_c_message_get_packed_size(message));
  if (room) tc_buf_commit(frame, room + protobuf_c_message_pack(message, room));
}

void tc_frame_write(tc_buf *frame, const Tc__Rpc__Message *message) {
  frame->size = 0;
  tc_put_tag(frame, TC_FIELD_STREAM_MESSAGE, TC_WIRE_BYTES);
  tc_put_varint(frame, protobuf_c_message_get_packed_size(&message->base));
  tc_frame_put_fields(frame, &message->base);
}
