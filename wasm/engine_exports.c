// The engine for JavaScript, in numbers that it can pass. An instance holds one engine, with any number of pipes.
#include <emscripten.h>
#include <stdlib.h>

#include "engine/rpc/pipe.h"

// clang-format off
EM_JS(int, host_should_stop, (void), { return Module['shouldStop'](); })
// clang-format on

static void *resize(void *user, void *block, size_t size) {
  (void)user;
  if (size) return realloc(block, size);
  free(block);
  return NULL;
}

static int should_stop(void *user) {
  (void)user;
  return host_should_stop();
}

EMSCRIPTEN_KEEPALIVE tc_engine *engine_create(uint32_t seed_high, uint32_t seed_low) {
  return tc_engine_create(&(tc_host){NULL, (uint64_t)seed_high << 32 | seed_low, resize}, should_stop);
}

EMSCRIPTEN_KEEPALIVE tc_pipe *pipe_create(tc_engine *engine) { return tc_pipe_create(engine); }
EMSCRIPTEN_KEEPALIVE void pipe_destroy(tc_pipe *pipe) { tc_pipe_destroy(pipe); }
EMSCRIPTEN_KEEPALIVE uint8_t *pipe_room(tc_pipe *pipe, size_t size) { return tc_pipe_room(pipe, size); }
EMSCRIPTEN_KEEPALIVE void pipe_feed(tc_pipe *pipe, size_t size) { tc_pipe_feed(pipe, size); }
EMSCRIPTEN_KEEPALIVE const uint8_t *pipe_output(tc_pipe *pipe) { return tc_pipe_output(pipe).data; }
EMSCRIPTEN_KEEPALIVE size_t pipe_output_size(tc_pipe *pipe) { return tc_pipe_output(pipe).size; }

// Steps until there is a frame to send, or the pipe is idle. The worker has nothing else to do meanwhile.
EMSCRIPTEN_KEEPALIVE bool pipe_next(tc_pipe *pipe) {
  tc_pipe_state state;
  while ((state = tc_pipe_step(pipe)) == TC_PIPE_BUSY) continue;
  return state == TC_PIPE_OUTPUT;
}
