// Systrace as `atrace -z` writes it: a "TRACE:" line, then the text as one zlib stream.
#include <zlib.h>

#include "base/inflate.h"
#include "modes/mode.h"
#include "output/systrace/file.h"
#include "pipeline/driver.h"

enum { DEFLATE_ROOM_BYTES = 1 << 18 };

typedef struct {
  tc_env *env;
  tc_driver *driver;
  tc_buf text;
  z_stream stream;
} compressor;

static void *create(tc_env *env) {
  compressor *self = TC_NEW(env->ctx, compressor);
  if (!self) return NULL;
  *self = (compressor){.env = env, .text = tc_buf_make(env->ctx)};
  self->driver = tc_driver_create(env, &(tc_driver_setup){&tc_systrace_file, &self->text});
  tc_zlib_lend_memory(&self->stream, env->ctx);
  TC_BUF_PUT(&env->output, "TRACE:\n");
  return deflateInit(&self->stream, Z_BEST_SPEED) == Z_OK ? self : NULL;
}

static tc_step step(void *state) {
  compressor *self = state;
  tc_step next = tc_driver_step(self->driver);
  if (next != TC_STEP_DONE && self->text.size < TC_OUTPUT_CHUNK_BYTES) return next;
  z_stream *stream = &self->stream;
  stream->next_in = self->text.data;
  stream->avail_in = (uInt)self->text.size;
  self->text.size = 0;
  do {
    stream->next_out = tc_buf_reserve(&self->env->output, DEFLATE_ROOM_BYTES);
    stream->avail_out = DEFLATE_ROOM_BYTES;
    if (!stream->next_out) return TC_STEP_FAILED;
    deflate(stream, next == TC_STEP_DONE ? Z_FINISH : Z_NO_FLUSH);
    tc_buf_commit(&self->env->output, stream->next_out);
  } while (!stream->avail_out);
  return next;
}

const tc_mode tc_mode_ctrace = {"ctrace", create, step};
