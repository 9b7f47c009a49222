#include "wire/cold.h"

const tc_anomaly tc_malformed_message = {"malformed_message",
                                         "malformed messages inside packets, read in part at most"};

typedef struct {
  tc_ctx *ctx;
  tc_arena *arena;
} lender;

static void *lend(void *user, size_t size) {
  lender *from = user;
  return tc_arena_alloc(from->ctx, from->arena, size);
}

static void leave_to_arena(void *user, void *block) {
  (void)user;
  (void)block;
}

void *tc_cold_unpack(tc_ctx *ctx, tc_arena *arena, const ProtobufCMessageDescriptor *type, tc_str bytes) {
  lender from = {ctx, arena};
  ProtobufCAllocator allocator = {lend, leave_to_arena, &from};
  void *message = protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
  if (!message) tc_count(ctx, &tc_malformed_message);
  return message;
}

void tc_cold_pack(tc_buf *out, const ProtobufCMessage *message) {
  uint8_t *room = tc_buf_reserve(out, protobuf_c_message_get_packed_size(message));
  if (room) tc_buf_commit(out, room + protobuf_c_message_pack(message, room));
}
