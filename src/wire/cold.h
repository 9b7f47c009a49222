// Reads and writes rare messages with protobuf-c. That library has no depth limit, so the message type must not be
// recursive.
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/buffer.h"

extern const tc_anomaly tc_malformed_message;

// The message lives in `arena`. NULL if it is malformed, which is counted, or when out of memory.
void *tc_cold_unpack(tc_ctx *ctx, tc_arena *arena, const ProtobufCMessageDescriptor *type, tc_str bytes);
// Appends the fields of a message.
void tc_cold_pack(tc_buf *out, const ProtobufCMessage *message);

static inline tc_str tc_cold_bytes(ProtobufCBinaryData bytes) { return (tc_str){bytes.data, bytes.len}; }
