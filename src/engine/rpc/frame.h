// Writes the frames of the response stream.
#pragma once

#include "base/buffer.h"
#include "rpc.pb-c.h"

enum { TC_FIELD_STREAM_MESSAGE = 1 };

// Starts a nested message whose length is not yet known, and returns what tc_frame_close needs to fill it in.
// The length always takes 4 bytes, so nothing moves, and so a message is under 256 MiB.
size_t tc_frame_open(tc_buf *frame, uint32_t field);
void tc_frame_close(tc_buf *frame, size_t start);

// Puts the fields of any message of protobuf-c.
void tc_frame_put_fields(tc_buf *frame, const ProtobufCMessage *message);

// Replaces the contents of `frame` with a whole frame.
void tc_frame_write(tc_buf *frame, const Tc__Rpc__Message *message);
