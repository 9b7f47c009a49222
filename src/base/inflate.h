// Decompresses data that is wholly in memory.
#pragma once

#include "base/buffer.h"

// These replace the contents of `out`. They return false for damaged data, and also fail the job past
// TC_MAX_INFLATED_BYTES.
TC_MUST_CHECK bool tc_inflate(tc_str zlib_or_gzip, tc_buf *out);
TC_MUST_CHECK bool tc_inflate_zstd(tc_str frames, tc_buf *out);

// A zstd decoder that allocates through `ctx`. NULL when out of memory.
struct ZSTD_DCtx_s *tc_zstd_decoder(tc_ctx *ctx);

// Makes a zlib stream allocate through `ctx`. Call it before inflateInit or deflateInit.
struct z_stream_s;
void tc_zlib_lend_memory(struct z_stream_s *stream, tc_ctx *ctx);
