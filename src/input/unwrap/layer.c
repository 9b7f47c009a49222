#include "input/unwrap/layer.h"

#include "base/inflate.h"

void *tc_layer_create_inflater(tc_ctx *ctx, size_t size, int window_bits) {
  z_stream *stream = tc_alloc(ctx, 1, size);
  if (!stream) return NULL;
  tc_zlib_lend_memory(stream, ctx);
  return inflateInit2(stream, window_bits) == Z_OK ? stream : NULL;
}

void tc_layer_destroy_inflater(void *self) {
  z_stream *stream = self;
  inflateEnd(stream);
  tc_free(stream->opaque, stream);
}

tc_layer_state tc_layer_inflate(z_stream *stream, tc_layer_io *io) {
  stream->next_in = io->input.data;
  stream->avail_in = (uInt)io->input.size;
  stream->next_out = io->output;
  stream->avail_out = (uInt)io->room;
  int result = inflate(stream, Z_NO_FLUSH);
  tc_layer_advance(io, io->input.size - stream->avail_in, io->room - stream->avail_out);
  if (result == Z_STREAM_END) return TC_LAYER_FINISHED;
  return result == Z_OK || result == Z_BUF_ERROR ? TC_LAYER_GOING : TC_LAYER_DAMAGED;
}
