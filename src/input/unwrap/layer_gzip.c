// gzip files, of one or several members.
#include "input/unwrap/layer.h"

static const tc_anomaly STRAY_BYTES = {"stray_bytes_after_gzip", "stray bytes after the gzip data, skipped"};

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };

typedef struct {
  z_stream stream;
  enum { IN_MEMBER, AFTER_MEMBER, IN_STRAY_BYTES } place;
} gzip_layer;

static void *create(tc_ctx *ctx, size_t depth) {
  (void)depth;
  return tc_layer_create_inflater(ctx, sizeof(gzip_layer), GZIP_WINDOW_BITS);
}

static tc_layer_state run(void *self, tc_layer_io *io) {
  gzip_layer *layer = self;
  if (layer->place == AFTER_MEMBER) {
    if (io->input.size < 2 && !io->is_last) return TC_LAYER_GOING;
    layer->place = tc_str_starts_with(io->input, TC_STR("\x1f\x8b")) ? IN_MEMBER : IN_STRAY_BYTES;
    inflateReset(&layer->stream);
  }
  if (layer->place == IN_STRAY_BYTES) {
    tc_count_many(io->ctx, &STRAY_BYTES, io->input.size);
    tc_layer_advance(io, io->input.size, 0);
    return io->is_last ? TC_LAYER_FINISHED : TC_LAYER_GOING;
  }
  tc_layer_state state = tc_layer_inflate(&layer->stream, io);
  if (state != TC_LAYER_FINISHED) return state;
  layer->place = AFTER_MEMBER;
  return TC_LAYER_BUSY;
}

const tc_layer_type tc_layer_gzip = {create, run, tc_layer_destroy_inflater};
