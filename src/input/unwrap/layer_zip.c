// The trace in a zip archive: the first entry that is one, and if that is Perfetto protobuf, every further such entry
// after it. Each entry is opened as an input of its own, since it may be compressed in its turn.
#include <stdio.h>

#include "input/unwrap/zip.h"

static const tc_anomaly SKIPPED_ENTRY = {"skipped_zip_entry", "further files in the zip archive, skipped", TC_NOTE};
static const tc_anomaly UNREADABLE_ENTRY = {"unreadable_zip_entry",
                                            "further files in the zip archive that cannot be read, skipped"};

enum { ENTRY_CHUNK_BYTES = 2 * TC_SNIFF_BYTES, MAX_NAMED_ENTRIES = 8, REASON_BYTES = 2 * TC_ZIP_NAME_BYTES };

typedef struct {
  tc_zip zip;
  tc_ctx *ctx;
  size_t depth;
  // The entry being identified or copied, if any.
  tc_input *entry;
  bool is_copying;
  // TC_LAYER_GOING until the entry's bytes have ended.
  tc_layer_state entry_state;
  // Of the first trace.
  tc_format format;
  int64_t named_entries;
  // Why an entry was skipped, in case they all are.
  char reason[REASON_BYTES];
} zip_layer;

static void *create(tc_ctx *ctx, size_t depth) {
  zip_layer *layer = tc_layer_create_inflater(ctx, sizeof *layer, -MAX_WBITS);
  if (!layer) return NULL;
  layer->ctx = ctx;
  layer->depth = depth;
  return layer;
}

static void close_entry(zip_layer *layer) {
  tc_input_destroy(layer->entry);
  layer->entry = NULL;
  layer->is_copying = false;
}

// `what` is NULL for an entry that is simply no trace. Many of those must not crowd out other warnings.
static void skip_entry(zip_layer *layer, const char *what) {
  close_entry(layer);
  const char *name = layer->zip.name;
  if (what || !layer->reason[0]) snprintf(layer->reason, REASON_BYTES, "\"%s\" is %s", name, what ? what : "not one");
  const tc_anomaly *anomaly = what ? &UNREADABLE_ENTRY : &SKIPPED_ENTRY;
  if (layer->named_entries++ < (what ? 2 * MAX_NAMED_ENTRIES : MAX_NAMED_ENTRIES)) {
    tc_tell(layer->ctx, anomaly, "skipped \"%s\" in the zip archive, which is %s", name, what ? what : "not a trace");
  } else {
    tc_count(layer->ctx, anomaly);
  }
}

static tc_layer_state find_entry(zip_layer *layer, tc_layer_io *io) {
  tc_zip *zip = &layer->zip;
  if (zip->is_in_entry) return tc_zip_skip(zip, io) == TC_LAYER_FINISHED ? TC_LAYER_BUSY : TC_LAYER_GOING;
  tc_layer_state state = tc_zip_seek(zip, io);
  if (state == TC_LAYER_FINISHED && !layer->format) {
    tc_fail(layer->ctx, TC_BAD_FORMAT, "the zip archive holds no trace%s%s (ERR:fmt)", layer->reason[0] ? ": " : "",
            layer->reason);
  }
  if (!zip->is_in_entry || zip->is_folder) return state;
  if (zip->obstacle) {
    skip_entry(layer, zip->obstacle);
  } else {
    layer->entry = tc_input_create_inner(layer->ctx, layer->depth);
    layer->entry_state = TC_LAYER_GOING;
  }
  return state;
}

static tc_layer_state feed_entry(zip_layer *layer, tc_layer_io *io) {
  tc_layer_io part = {io->input, io->is_last, tc_input_room(layer->entry, ENTRY_CHUNK_BYTES), ENTRY_CHUNK_BYTES};
  if (!part.output) return TC_LAYER_BUSY;
  tc_layer_state state = tc_zip_read(&layer->zip, &part);
  size_t written = ENTRY_CHUNK_BYTES - part.room;
  if (state == TC_LAYER_GOING && !written && part.input.size == io->input.size) {
    if (!io->is_last) return TC_LAYER_GOING;
    state = TC_LAYER_CUT_SHORT;
  }
  io->input = part.input;
  if (written) tc_input_feed(layer->entry, written);
  if (state != TC_LAYER_GOING) tc_input_feed(layer->entry, 0);
  layer->entry_state = state;
  return TC_LAYER_BUSY;
}

static tc_layer_state judge_entry(zip_layer *layer) {
  tc_format format = tc_input_format(layer->entry);
  tc_str start = tc_str_first(tc_input_window(layer->entry), TC_SNIFF_BYTES);
  if (!tc_sniff_is_convincing(start, format)) {
    if (layer->entry_state == TC_LAYER_CUT_SHORT) return TC_LAYER_CUT_SHORT;
    bool is_damaged = layer->entry_state == TC_LAYER_DAMAGED && start.size < TC_SNIFF_BYTES;
    skip_entry(layer, is_damaged ? "damaged" : tc_sniff_obstacle(start));
  } else if (layer->format && (layer->format != TC_FORMAT_PERFETTO || format != TC_FORMAT_PERFETTO)) {
    skip_entry(layer, "a further trace: extract it to convert it");
  } else {
    layer->format = format;
    layer->is_copying = true;
  }
  return TC_LAYER_BUSY;
}

static tc_layer_state copy_entry(zip_layer *layer, tc_layer_io *io) {
  tc_str part = tc_str_first(tc_input_window(layer->entry), io->room);
  if (part.size) {
    memcpy(io->output, part.data, part.size);
    tc_layer_advance(io, 0, part.size);
    tc_input_consume(layer->entry, part.size);
    return TC_LAYER_BUSY;
  }
  switch (tc_input_fill(layer->entry)) {
    case TC_INPUT_READY: return TC_LAYER_BUSY;
    case TC_INPUT_STARVED: return feed_entry(layer, io);
    case TC_INPUT_ENDED: break;
  }
  // A further entry cannot follow half a packet.
  bool is_incomplete = tc_input_is_incomplete(layer->entry);
  close_entry(layer);
  if (layer->entry_state == TC_LAYER_CUT_SHORT || layer->entry_state == TC_LAYER_DAMAGED) return layer->entry_state;
  return is_incomplete ? TC_LAYER_DAMAGED : TC_LAYER_BUSY;
}

static tc_layer_state run(void *self, tc_layer_io *io) {
  zip_layer *layer = self;
  if (!layer->entry) return find_entry(layer, io);
  if (layer->is_copying) return copy_entry(layer, io);
  switch (tc_input_identify(layer->entry)) {
    case TC_INPUT_READY: return TC_LAYER_BUSY;
    case TC_INPUT_STARVED: return feed_entry(layer, io);
    default: return judge_entry(layer);
  }
}

static void destroy(void *self) {
  close_entry(self);
  tc_layer_destroy_inflater(self);
}

const tc_layer_type tc_layer_zip = {create, run, destroy};
