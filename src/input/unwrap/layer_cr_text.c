// Text whose lines end in CR alone, with newlines in their place, so that no reader need know of it.
#include "input/unwrap/layer.h"

// It needs no state.
static void *create(tc_ctx *ctx, size_t depth) {
  (void)depth;
  return ctx;
}

static tc_layer_state run(void *self, tc_layer_io *io) {
  (void)self;
  tc_str part = tc_str_first(io->input, io->room);
  for (size_t at = 0; at < part.size; at++) io->output[at] = part.data[at] == '\r' ? '\n' : part.data[at];
  tc_layer_advance(io, part.size, part.size);
  return io->is_last && !io->input.size ? TC_LAYER_FINISHED : TC_LAYER_GOING;
}

static void destroy(void *self) { (void)self; }

const tc_layer_type tc_layer_cr_text = {create, run, destroy};
