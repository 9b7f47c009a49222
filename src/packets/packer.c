#include "packets/packer.h"

#include <zlib.h>

#include "base/inflate.h"
#include "fields.h"
#include "wire/encode.h"

// Perfetto's own compressed packets stay under 512 KB. A packet far past that would make a step long, and stays plain.
enum { BATCH_BYTES = 448 << 10, MAX_COMPRESSED_PACKET_BYTES = 8 << 20 };
// Below zlib's default, which is slower and gains little.
enum { LEVEL = 4 };

static void put_plain(tc_packer *packer, tc_str packet) {
  size_t before = packer->out->size;
  tc_put_bytes_field(packer->out, PB_Trace_packet, packet);
  packer->written_bytes += packer->out->size - before;
}

// zlib can fail only for want of memory, which the context has then recorded.
static z_stream *fresh_stream(tc_packer *packer) {
  tc_ctx *ctx = packer->out->ctx;
  if (packer->zlib) {
    deflateReset(packer->zlib);
  } else if ((packer->zlib = TC_NEW(ctx, z_stream)) != NULL) {
    tc_zlib_lend_memory(packer->zlib, ctx);
    deflateInit(packer->zlib, LEVEL);
  }
  return tc_failed(ctx) ? NULL : packer->zlib;
}

void tc_packer_flush(tc_packer *packer) {
  z_stream *zlib = packer->batch.size ? fresh_stream(packer) : NULL;
  if (!zlib) return;
  tc_buf *packet = &packer->compressed;
  packet->size = 0;
  tc_nested content = tc_put_open(packet, PB_TracePacket_compressed_packets);
  zlib->next_in = packer->batch.data;
  zlib->avail_in = (uInt)packer->batch.size;
  zlib->avail_out = (uInt)deflateBound(zlib, zlib->avail_in);
  zlib->next_out = tc_buf_reserve(packet, zlib->avail_out);
  if (!zlib->next_out) return;
  deflate(zlib, Z_FINISH);
  tc_buf_commit(packet, zlib->next_out);
  tc_put_close(packet, content);
  put_plain(packer, tc_buf_view(packet));
  packer->batch.size = 0;
}

void tc_packer_add(tc_packer *packer, tc_str packet) {
  if (packer->batch.size + packet.size > BATCH_BYTES) tc_packer_flush(packer);
  if (packer->compresses && packet.size <= MAX_COMPRESSED_PACKET_BYTES) {
    tc_put_bytes_field(&packer->batch, PB_Trace_packet, packet);
  } else {
    put_plain(packer, packet);
  }
}
