#include "stream.h"

#include <stdlib.h>

#include "engine/rpc/pipe.h"

static void *resize(void *user, void *block, size_t size) {
  test_stream *stream = user;
  if (size) return ++stream->allocations == stream->failing_allocation ? NULL : realloc(block, size);
  free(block);
  return NULL;
}

static int should_stop(void *user) {
  test_stream *stream = user;
  return stream->max_work && ++stream->work > stream->max_work;
}

// False once the stream has done all the work that it may.
static bool answer(test_stream *stream, tc_pipe *pipe) {
  for (tc_pipe_state state; (state = tc_pipe_step(pipe)) != TC_PIPE_IDLE;) {
    if (state != TC_PIPE_OUTPUT) continue;
    tc_str frame = tc_pipe_output(pipe);
    if (stream->responses && fwrite(frame.data, 1, frame.size, stream->responses) != frame.size) abort();
    if (should_stop(stream)) return false;
  }
  return true;
}

void test_run_stream(test_stream *stream) {
  tc_engine *engine = tc_engine_create(&(tc_host){stream, stream->chunk_bytes, resize}, should_stop);
  tc_pipe *pipe = engine ? tc_pipe_create(engine) : NULL;
  for (tc_str rest = stream->requests; pipe && rest.size; rest = tc_str_skip(rest, stream->chunk_bytes)) {
    tc_str chunk = tc_str_first(rest, stream->chunk_bytes);
    uint8_t *room = tc_pipe_room(pipe, chunk.size);
    if (room) {
      tc_copy(room, chunk.data, chunk.size);
      tc_pipe_feed(pipe, chunk.size);
    }
    if (!answer(stream, pipe)) break;
  }
  if (pipe) tc_pipe_destroy(pipe);
  if (engine) tc_engine_destroy(engine);
}
