// Writes packets as a trace, plain or in compressed batches. It uses zlib, which every Perfetto UI can read.
#pragma once

#include "base/buffer.h"

typedef struct {
  tc_buf *out;
  bool compresses;
  // Whole fields of a Trace that wait to be compressed.
  tc_buf batch;
  uint64_t written_bytes;
  struct z_stream_s *zlib;
  tc_buf compressed;
} tc_packer;

static inline tc_packer tc_packer_make(tc_buf *out, bool compresses) {
  return (tc_packer){out, compresses, tc_buf_make(out->ctx), .compressed = tc_buf_make(out->ctx)};
}

// `packet` is one TracePacket. A call may compress a batch, which takes about 10 ms.
void tc_packer_add(tc_packer *packer, tc_str packet);
// Writes what is waiting. Call it after the last packet.
void tc_packer_flush(tc_packer *packer);
