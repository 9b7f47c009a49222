#include "base/inflate.h"

#include <libdeflate.h>
#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "base/limits.h"

enum { FIRST_GUESS_BYTES = 1 << 12, LIKELY_RATIO = 6 };

static bool fail_too_big(tc_ctx *ctx) {
  return tc_fail(ctx, TC_OVER_LIMIT, "a compressed packet inflates to more than the limit of %d MiB",
                 TC_MAX_INFLATED_BYTES >> 20);
}

bool tc_inflate(tc_str zlib_or_gzip, tc_buf *out) {
  bool is_gzip = tc_str_starts_with(zlib_or_gzip, TC_STR("\x1f\x8b"));
  out->size = 0;
  if (!zlib_or_gzip.size) return false;
  struct libdeflate_decompressor *decoder = libdeflate_alloc_decompressor();
  if (!decoder) return tc_fail(out->ctx, TC_NO_MEMORY, "Cannot enlarge memory: no room for a decompressor");
  // libdeflate must be given room for all of the result, whose size the data does not say.
  size_t room = TC_MAX(out->capacity ? out->capacity - 1 : 0, zlib_or_gzip.size * LIKELY_RATIO + FIRST_GUESS_BYTES);
  enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
  for (; result == LIBDEFLATE_INSUFFICIENT_SPACE; room *= 4) {
    room = TC_MIN(room, (size_t)TC_MAX_INFLATED_BYTES);
    if (!tc_buf_reserve(out, room)) break;
    result = (is_gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
        decoder, zlib_or_gzip.data, zlib_or_gzip.size, out->data, room, &out->size);
    if (result != LIBDEFLATE_SUCCESS) out->size = 0;
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE && room == TC_MAX_INFLATED_BYTES) {
      fail_too_big(out->ctx);
      break;
    }
  }
  libdeflate_free_decompressor(decoder);
  return result == LIBDEFLATE_SUCCESS;
}

bool tc_inflate_zstd(tc_str frames, tc_buf *out) {
  out->size = 0;
  ZSTD_DCtx *decoder = tc_zstd_decoder(out->ctx);
  ZSTD_inBuffer input = {frames.data, frames.size, 0};
  bool is_whole = false;
  while (decoder && tc_buf_reserve(out, FIRST_GUESS_BYTES)) {
    ZSTD_outBuffer output = {out->data, TC_MIN(out->capacity, (size_t)TC_MAX_INFLATED_BYTES + 1), out->size};
    size_t wanted = ZSTD_decompressStream(decoder, &output, &input);
    if (ZSTD_isError(wanted)) break;
    out->size = output.pos;
    if (out->size > TC_MAX_INFLATED_BYTES) {
      fail_too_big(out->ctx);
      break;
    }
    if (input.pos == input.size && (!wanted || output.pos < output.size)) {
      is_whole = !wanted;
      break;
    }
  }
  ZSTD_freeDCtx(decoder);
  return is_whole;
}

static void *lend(void *ctx, size_t size) { return tc_resize(ctx, NULL, size, 1); }
static void *lend_items(void *ctx, unsigned count, unsigned item_size) { return tc_alloc(ctx, count, item_size); }
static void take_back(void *ctx, void *block) { tc_free(ctx, block); }

ZSTD_DCtx *tc_zstd_decoder(tc_ctx *ctx) { return ZSTD_createDCtx_advanced((ZSTD_customMem){lend, take_back, ctx}); }

void tc_zlib_lend_memory(z_stream *stream, tc_ctx *ctx) {
  stream->zalloc = lend_items;
  stream->zfree = take_back;
  stream->opaque = ctx;
}
