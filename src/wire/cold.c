#include "wire/cold.h"

static const tc_anomaly MALFORMED_MESSAGE = {"malformed_message", "malformed messages inside packets, skipped"};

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
  if (!message) tc_count(ctx, &MALFORMED_MESSAGE);
  return message;
}
