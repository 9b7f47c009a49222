// Prints a message of protobuf-c as JSON or as protobuf text. It knows the kinds of field that the metrics have:
// int64, uint32, enum, string and message, of which only the last may repeat.
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"

void tc_message_put_json(tc_buf *out, const ProtobufCMessage *message);
void tc_message_put_text(tc_buf *out, const ProtobufCMessage *message);
