#include "packets/compressor.h"

#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "base/inflate.h"
#include "fields.h"

enum { PIECE_BYTES = 128 << 10 };

struct tc_compressor {
  tc_ctx *ctx;
  // Each is set up on first use.
  z_stream zlib;
  ZSTD_CCtx *zstd;
  bool is_zstd;
  tc_str rest;
  tc_buf result;
};

tc_compressor *tc_compressor_create(tc_ctx *ctx) {
  tc_compressor *self = TC_NEW(ctx, tc_compressor);
  if (self) *self = (tc_compressor){.ctx = ctx, .result = tc_buf_make(ctx)};
  return self;
}

static void *lend(void *ctx, size_t size) { return tc_resize(ctx, NULL, size, 1); }
static void take_back(void *ctx, void *block) { tc_free(ctx, block); }

// Either library can fail only for want of memory, which the context has then recorded.
void tc_compressor_start(tc_compressor *self, uint32_t field, tc_str content) {
  self->is_zstd = field == PB_TracePacket_zstd_compressed_packets;
  self->rest = content;
  self->result.size = 0;
  if (self->is_zstd) {
    if (!self->zstd) self->zstd = ZSTD_createCCtx_advanced((ZSTD_customMem){lend, take_back, self->ctx});
    if (self->zstd) ZSTD_CCtx_setPledgedSrcSize(self->zstd, content.size);
  } else if (self->zlib.state) {
    deflateReset(&self->zlib);
  } else {
    tc_zlib_lend_memory(&self->zlib, self->ctx);
    deflateInit(&self->zlib, Z_DEFAULT_COMPRESSION);
  }
}

bool tc_compressor_work(tc_compressor *self) {
  uint8_t *room = tc_buf_reserve(&self->result, PIECE_BYTES);
  if (tc_failed(self->ctx)) return true;
  ZSTD_inBuffer input = {self->rest.data, TC_MIN(self->rest.size, (size_t)PIECE_BYTES), 0};
  ZSTD_outBuffer output = {room, PIECE_BYTES, 0};
  bool is_last = input.size == self->rest.size, is_done;
  if (self->is_zstd) {
    is_done = ZSTD_compressStream2(self->zstd, &output, &input, is_last ? ZSTD_e_end : ZSTD_e_continue) == 0 && is_last;
  } else {
    z_stream *zlib = &self->zlib;
    zlib->next_in = input.src;
    zlib->avail_in = (uInt)input.size;
    zlib->next_out = room;
    zlib->avail_out = PIECE_BYTES;
    is_done = deflate(zlib, is_last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_END;
    input.pos = input.size - zlib->avail_in;
    output.pos = PIECE_BYTES - zlib->avail_out;
  }
  self->rest = tc_str_skip(self->rest, input.pos);
  self->result.size += output.pos;
  return is_done || tc_failed(self->ctx);
}

tc_str tc_compressor_result(const tc_compressor *self) { return tc_buf_view(&self->result); }
