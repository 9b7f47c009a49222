// zstd files, of one or several frames.
#include <zstd.h>
#include <zstd_errors.h>

#include "base/inflate.h"
#include "input/unwrap/layer.h"

typedef struct {
  tc_ctx *ctx;
  ZSTD_DCtx *decoder;
  bool is_between_frames;
} zstd_layer;

static void *create(tc_ctx *ctx, size_t depth) {
  (void)depth;
  zstd_layer *layer = TC_NEW(ctx, zstd_layer);
  if (layer) *layer = (zstd_layer){ctx, tc_zstd_decoder(ctx)};
  return layer && layer->decoder ? layer : NULL;
}

static tc_layer_state run(void *self, tc_layer_io *io) {
  zstd_layer *layer = self;
  if (layer->is_between_frames && !io->input.size) return io->is_last ? TC_LAYER_FINISHED : TC_LAYER_GOING;
  ZSTD_inBuffer input = {io->input.data, io->input.size, 0};
  ZSTD_outBuffer output = {io->output, io->room, 0};
  size_t wanted = ZSTD_decompressStream(layer->decoder, &output, &input);
  tc_layer_advance(io, input.pos, output.pos);
  layer->is_between_frames = wanted == 0;
  if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge) {
    tc_fail(layer->ctx, TC_OVER_LIMIT, "the zstd data has a window past the limit of 128 MiB: decompress it first");
  }
  return ZSTD_isError(wanted) ? TC_LAYER_DAMAGED : TC_LAYER_GOING;
}

static void destroy(void *self) {
  zstd_layer *layer = self;
  ZSTD_freeDCtx(layer->decoder);
  tc_free(layer->ctx, layer);
}

const tc_layer_type tc_layer_zstd = {create, run, destroy};
