// One client's byte stream to an engine: feed it requests, cut anywhere, then step it until it is idle.
// An engine may have several pipes, each with its own framing and sequence numbers, but step one until it is idle, or
// destroy it, before you feed another. A pipe keeps the unread requests and one response.
#pragma once

#include "engine/engine.h"

enum { TC_MAX_REQUEST_BYTES = 64 << 20 };

typedef enum {
  // Every whole request has been answered.
  TC_PIPE_IDLE,
  TC_PIPE_BUSY,
  // Send tc_pipe_output, which is one frame.
  TC_PIPE_OUTPUT,
} tc_pipe_state;

typedef struct tc_pipe tc_pipe;

// NULL only when out of memory.
tc_pipe *tc_pipe_create(tc_engine *engine);
// Safe at any point.
void tc_pipe_destroy(tc_pipe *pipe);

// Write up to `size` bytes into the room, and feed as many as were written. If the room is NULL, feed nothing: the
// next step reports it.
uint8_t *tc_pipe_room(tc_pipe *pipe, size_t size);
void tc_pipe_feed(tc_pipe *pipe, size_t size);

// A step of loading takes a few milliseconds; one of a query lasts until SQLite has a batch of rows.
TC_MUST_CHECK tc_pipe_state tc_pipe_step(tc_pipe *pipe);
// It lasts until the next step.
tc_str tc_pipe_output(const tc_pipe *pipe);
