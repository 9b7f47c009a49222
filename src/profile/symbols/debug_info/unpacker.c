#include "profile/symbols/debug_info/unpacker.h"

#include <zlib.h>
#include <zstd.h>

#include "base/inflate.h"

enum { CHUNK_BYTES = 512 << 10 };
// zlib cannot expand more. zstd can, but real debug information stays below 20.
enum { MAX_EXPANSION = 1032 };
enum { METHOD_ZLIB = 1, METHOD_ZSTD = 2 };
enum { SHORT_HEADER_BYTES = 12, ELF64_HEADER_BYTES = 24 };

struct tc_unpacker {
  tc_host_file *file;
  size_t header_bytes;
  bool is_old_style;
  // What has not been asked for, and what has arrived and is not used yet.
  tc_file_range unread;
  tc_str input;
  // 0 until the header has been read.
  uint64_t method;
  z_stream zlib;
  ZSTD_DCtx *zstd;
  // Whether the input so far is complete in itself.
  bool is_at_end;
  uint64_t stored_bytes, max_bytes;
  const char *problem;
  uint8_t output[CHUNK_BYTES];
};

tc_unpacker *tc_unpacker_create(tc_host_file *file, const tc_binary_section *section, bool is_old_style) {
  tc_unpacker *self = TC_NEW(file->env->ctx, tc_unpacker);
  if (!self) return NULL;
  self->file = file;
  self->header_bytes = section->is_64_bit && !is_old_style ? ELF64_HEADER_BYTES : SHORT_HEADER_BYTES;
  self->is_old_style = is_old_style;
  self->unread = section->range;
  self->max_bytes = section->range.size * MAX_EXPANSION;
  return self;
}

static void read_header(tc_unpacker *self) {
  tc_ctx *ctx = self->file->env->ctx;
  self->method = self->is_old_style ? METHOD_ZLIB : tc_binary_number(self->input, 0, 4);
  self->input = tc_str_skip(self->input, self->header_bytes);
  if (self->method == METHOD_ZSTD) {
    self->zstd = tc_zstd_decoder(ctx);
  } else if (self->method == METHOD_ZLIB) {
    tc_zlib_lend_memory(&self->zlib, ctx);
    (void)inflateInit(&self->zlib);
  } else {
    self->problem = "a debug section is compressed in an unknown way";
  }
}

// These two return how many bytes they put in the output.
static size_t run_zlib(tc_unpacker *self, bool *is_damaged) {
  self->zlib.next_in = self->input.data;
  self->zlib.avail_in = (uInt)self->input.size;
  self->zlib.next_out = self->output;
  self->zlib.avail_out = CHUNK_BYTES;
  int result = inflate(&self->zlib, Z_NO_FLUSH);
  self->input = tc_str_skip(self->input, self->input.size - self->zlib.avail_in);
  self->is_at_end = result == Z_STREAM_END;
  *is_damaged = result != Z_OK && !self->is_at_end;
  return CHUNK_BYTES - self->zlib.avail_out;
}

static size_t run_zstd(tc_unpacker *self, bool *is_damaged) {
  ZSTD_inBuffer input = {self->input.data, self->input.size, 0};
  ZSTD_outBuffer output = {self->output, CHUNK_BYTES, 0};
  size_t wanted = ZSTD_decompressStream(self->zstd, &output, &input);
  self->input = tc_str_skip(self->input, input.pos);
  // A linker that compresses on several threads writes several frames.
  self->is_at_end = wanted == 0 && !self->input.size && !self->unread.size;
  *is_damaged = ZSTD_isError(wanted) || !(input.pos || output.pos || self->is_at_end);
  return output.pos;
}

static void fetch_input(tc_unpacker *self) {
  size_t size = (size_t)TC_MIN(self->unread.size, CHUNK_BYTES);
  self->input = tc_host_file_read(self->file, self->unread.offset, size, 0);
  if (self->file->is_asking) {
    tc_host_file_forget(self->file);
    return;
  }
  self->unread = (tc_file_range){self->unread.offset + size, self->unread.size - size};
}

tc_step tc_unpacker_step(tc_unpacker *self) {
  tc_ctx *ctx = self->file->env->ctx;
  if (!self->input.size) fetch_input(self);
  if (self->file->is_asking) return TC_STEP_ASK;
  if (!self->method) read_header(self);
  if (self->problem || tc_failed(ctx)) return TC_STEP_DONE;
  bool is_damaged = false;
  size_t size = self->zstd ? run_zstd(self, &is_damaged) : run_zlib(self, &is_damaged);
  if (size && !ctx->host.storage_append(ctx->host.user, self->output, size)) {
    tc_fail(ctx, TC_STORAGE_FAILED, "cannot write to temporary storage");
  }
  self->stored_bytes += size;
  if (is_damaged) self->problem = "a compressed debug section is damaged";
  if (self->stored_bytes > self->max_bytes) self->problem = "a debug section expands more than a thousandfold";
  return self->problem || self->is_at_end ? TC_STEP_DONE : TC_STEP_BUSY;
}

uint64_t tc_unpacker_finish(tc_unpacker *self, const char **problem) {
  uint64_t stored_bytes = self->stored_bytes;
  if (self->problem) *problem = self->problem;
  ZSTD_freeDCtx(self->zstd);
  if (self->method == METHOD_ZLIB) inflateEnd(&self->zlib);
  tc_free(self->file->env->ctx, self);
  return stored_bytes;
}
