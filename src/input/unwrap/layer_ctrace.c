// What `atrace -z` writes: a banner, a "TRACE:" line and a zlib stream. On its way through `adb shell`, every LF of
// that, in the stream too, may have gained a CR or two.
#include "input/unwrap/layer.h"

static const tc_anomaly STRAY_BYTES = {"stray_bytes_after_ctrace", "stray bytes after the ctrace data, skipped"};

enum { MAX_ADDED_RETURNS = 3 };

typedef struct {
  z_stream stream;
  enum { IN_BANNER, IN_STREAM, IN_STRAY_BYTES } place;
  // What each LF has become, or empty.
  tc_str line_end;
} ctrace_layer;

static void *create(tc_ctx *ctx, size_t depth) {
  (void)depth;
  return tc_layer_create_inflater(ctx, sizeof(ctrace_layer), MAX_WBITS);
}

// The banner's line end says what was added, unless most of the stream's own LFs lack it.
static tc_str mangled_line_end(tc_str banner, tc_str stream) {
  size_t returns = 0;
  while (returns < MAX_ADDED_RETURNS && returns + 2 <= banner.size && banner.data[banner.size - 2 - returns] == '\r') {
    returns++;
  }
  tc_str line_end = tc_str_skip(TC_STR("\r\r\r\n"), MAX_ADDED_RETURNS - returns);
  int votes = 0;
  for (size_t at = 0; at < stream.size; at++) {
    if (stream.data[at] == '\n') votes += tc_str_ends_with(tc_str_first(stream, at + 1), line_end) ? 1 : -1;
  }
  return returns && votes >= 0 ? line_end : TC_STR("");
}

// Inflates up to the next mangled line end, which it repairs.
static tc_layer_state inflate_line(ctrace_layer *layer, tc_layer_io *io) {
  size_t added = layer->line_end.size - 1;
  if (tc_str_starts_with(io->input, layer->line_end)) tc_layer_advance(io, added, 0);
  size_t clean = tc_str_search(io->input, layer->line_end);
  // The last bytes may be the start of a line end.
  if (clean == io->input.size && !io->is_last) clean -= TC_MIN(clean, added);
  tc_layer_io line = {tc_str_first(io->input, clean), false, io->output, io->room};
  tc_layer_state state = tc_layer_inflate(&layer->stream, &line);
  tc_layer_advance(io, clean - line.input.size, io->room - line.room);
  return state;
}

static tc_layer_state inflate_mangled(ctrace_layer *layer, tc_layer_io *io) {
  for (;;) {
    size_t offered = io->input.size;
    tc_layer_state state = inflate_line(layer, io);
    if (state != TC_LAYER_GOING || !io->room || io->input.size == offered) return state;
  }
}

static tc_layer_state run(void *self, tc_layer_io *io) {
  ctrace_layer *layer = self;
  if (layer->place == IN_BANNER) {
    tc_str start = tc_str_first(io->input, TC_SNIFF_BYTES);
    size_t banner_size = tc_sniff_ctrace_stream(start);
    layer->line_end = mangled_line_end(tc_str_first(start, banner_size), tc_str_skip(start, banner_size));
    tc_layer_advance(io, banner_size, 0);
    layer->place = IN_STREAM;
  }
  if (layer->place == IN_STREAM) {
    tc_layer_state state = layer->line_end.size ? inflate_mangled(layer, io) : tc_layer_inflate(&layer->stream, io);
    if (state != TC_LAYER_FINISHED) return state;
    layer->place = IN_STRAY_BYTES;
  }
  size_t stray = 0;
  for (size_t at = 0; at < io->input.size; at++) stray += io->input.data[at] != '\r' && io->input.data[at] != '\n';
  tc_count_many(io->ctx, &STRAY_BYTES, stray);
  tc_layer_advance(io, io->input.size, 0);
  return io->is_last ? TC_LAYER_FINISHED : TC_LAYER_GOING;
}

const tc_layer_type tc_layer_ctrace = {create, run, tc_layer_destroy_inflater};
