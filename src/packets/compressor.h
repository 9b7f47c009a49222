// Compresses a series of packets, a little at a time. Call tc_compressor_start, then tc_compressor_work until it is
// done; that may be repeated.
#pragma once

#include "base/buffer.h"

typedef struct tc_compressor tc_compressor;

tc_compressor *tc_compressor_create(tc_ctx *ctx);

// `field` is the TracePacket field that will hold the result, which decides between zlib and zstd. `content` must
// stay as it is until the work is done.
void tc_compressor_start(tc_compressor *compressor, uint32_t field, tc_str content);
// True when it is done, or the job has failed.
TC_MUST_CHECK bool tc_compressor_work(tc_compressor *compressor);
// It lasts until the next start.
tc_str tc_compressor_result(const tc_compressor *compressor);
