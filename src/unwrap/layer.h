// One wrapping of a file, such as gzip, undone as a stream.
#pragma once

#include "base/context.h"

typedef struct {
  // Advanced past what the layer has taken.
  tc_str input;
  // Nothing will follow `input`.
  bool is_last;
  // Advanced past what the layer has written.
  uint8_t *output;
  size_t room;
} tc_layer_io;

typedef enum {
  // With no byte taken or written, this asks for more input; if there is none, the file was cut short.
  TC_LAYER_GOING,
  TC_LAYER_FINISHED,
  TC_LAYER_DAMAGED,
} tc_layer_state;

typedef struct {
  void *(*create)(tc_ctx *ctx);
  tc_layer_state (*run)(void *self, tc_layer_io *io);
} tc_layer_type;

extern const tc_layer_type tc_layer_gzip, tc_layer_zstd;

static inline void tc_layer_advance(tc_layer_io *io, size_t taken, size_t written) {
  io->input = tc_str_skip(io->input, taken);
  io->output += written;
  io->room -= written;
}
