// One wrapping of a file, such as gzip, undone as a stream.
#pragma once

#include <zlib.h>

#include "input/unwrap/input.h"

// What an input and its archive layer tell each other.
typedef struct {
  // The reader takes one member at a time; and the archive is itself the member of one.
  bool are_taken, is_nested;
  // The layer's result ends only the member.
  bool may_go_on;
  char name[TC_MEMBER_NAME_BYTES];
} tc_members;

typedef struct {
  // Advanced past what the layer has taken.
  tc_str input;
  // Nothing will follow `input`.
  bool is_last;
  // Advanced past what the layer has written.
  uint8_t *output;
  size_t room;
  tc_ctx *ctx;
  tc_members *members;
} tc_layer_io;

typedef enum {
  // With no byte taken or written, this asks for more input; if there is none, the file was cut short.
  TC_LAYER_GOING,
  // It has done some work, even if no byte was taken or written.
  TC_LAYER_BUSY,
  TC_LAYER_FINISHED,
  TC_LAYER_CUT_SHORT,
  TC_LAYER_DAMAGED,
} tc_layer_state;

typedef struct {
  // `depth` counts this layer and those around it. The first run sees all that was sniffed.
  void *(*create)(tc_ctx *ctx, size_t depth);
  tc_layer_state (*run)(void *self, tc_layer_io *io);
  void (*destroy)(void *self);
} tc_layer_type;

extern const tc_layer_type tc_layer_gzip, tc_layer_zstd, tc_layer_zip, tc_layer_tar, tc_layer_ctrace, tc_layer_cr_text;

static inline void tc_layer_advance(tc_layer_io *io, size_t taken, size_t written) {
  io->input = tc_str_skip(io->input, taken);
  io->output += written;
  io->room -= written;
}

// Inflates what it can. The result is TC_LAYER_FINISHED at the end of the stream.
tc_layer_state tc_layer_inflate(z_stream *stream, tc_layer_io *io);
// For a layer whose state starts with a z_stream, and is `size` bytes in all. The rest is zeroed.
void *tc_layer_create_inflater(tc_ctx *ctx, size_t size, int window_bits);
void tc_layer_destroy_inflater(void *self);

// Undoes one more layer of an open input, which must then be opened again.
void tc_input_add_layer(tc_input *input, const tc_layer_type *type);

// For the files inside an archive, each of which is an input of its own, under `depth` layers.
tc_input *tc_input_create_inner(tc_ctx *ctx, size_t depth);
void tc_input_destroy(tc_input *input);
// One small step of tc_input_open, which does not mind an empty file. TC_INPUT_ENDED once the format is known.
tc_input_state tc_input_identify(tc_input *input);
