// Compiled for size.
// The traces in a zip or TAR archive. Each entry is opened as an input of its own, since it may be compressed, or an
// archive, in its turn. A reader that takes members gets one after the other. Any other reader gets the first trace
// and, if that is Perfetto protobuf, every further such entry joined to it.
#include <stdio.h>

#include "input/unwrap/tar.h"
#include "input/unwrap/zip.h"

// The counters are older than TAR support.
static const tc_anomaly SKIPPED_ENTRY = {"skipped_zip_entry", "further files in the archive, skipped", TC_NOTE};
static const tc_anomaly UNREADABLE_ENTRY = {"unreadable_zip_entry",
                                            "further files in the archive that cannot be read, skipped"};

enum { ENTRY_CHUNK_BYTES = 2 * TC_SNIFF_BYTES, MAX_NAMED_ENTRIES = 8, REASON_BYTES = TC_MEMBER_NAME_BYTES + 256 };

typedef struct {
  tc_zip zip;
  tc_tar tar;
  bool is_tar;
  tc_entry *entry;
  tc_ctx *ctx;
  size_t depth;
  // Of the entry that is being identified or copied, if any.
  tc_input *content;
  // The second: the entry is an archive, and one of its members has been copied.
  bool is_copying, is_continued;
  // TC_LAYER_GOING until the entry's bytes have ended.
  tc_layer_state entry_state;
  // Of the first trace.
  tc_format format;
  int64_t named_entries;
  // Why an entry was skipped, in case they all are.
  char reason[REASON_BYTES];
} archive_layer;

static archive_layer *create(tc_ctx *ctx, size_t depth, bool is_tar) {
  archive_layer *layer = tc_layer_create_inflater(ctx, sizeof *layer, -MAX_WBITS);
  if (!layer) return NULL;
  layer->is_tar = is_tar;
  layer->entry = is_tar ? &layer->tar.entry : &layer->zip.entry;
  layer->ctx = ctx;
  layer->depth = depth;
  return layer;
}

static void *create_zip(tc_ctx *ctx, size_t depth) { return create(ctx, depth, false); }
static void *create_tar(tc_ctx *ctx, size_t depth) { return create(ctx, depth, true); }

static const char *kind_of(const archive_layer *layer) { return layer->is_tar ? "tar" : "zip"; }

static void close_entry(archive_layer *layer) {
  tc_input_destroy(layer->content);
  layer->content = NULL;
  layer->is_copying = layer->is_continued = false;
}

// `what` is NULL for an entry that is simply no trace. Many of those must not crowd out other warnings.
static void skip_entry(archive_layer *layer, const char *what) {
  close_entry(layer);
  layer->ctx->subject = NULL;
  const char *name = layer->entry->name;
  if (what || !layer->reason[0]) snprintf(layer->reason, REASON_BYTES, "\"%s\" is %s", name, what ? what : "not one");
  const tc_anomaly *anomaly = what ? &UNREADABLE_ENTRY : &SKIPPED_ENTRY;
  if (layer->named_entries++ < (what ? 2 * MAX_NAMED_ENTRIES : MAX_NAMED_ENTRIES)) {
    tc_tell(layer->ctx, anomaly, "skipped \"%s\" in the %s archive, which is %s", name, kind_of(layer),
            what ? what : "not a trace");
  } else {
    tc_count(layer->ctx, anomaly);
  }
}

// Also makes it the subject of what is said from now on.
static void name_member(archive_layer *layer, tc_members *members) {
  const char *inner = tc_input_member_name(layer->content);
  size_t size = strlen(layer->entry->name);
  memcpy(members->name, layer->entry->name, size + 1);
  if (inner && size + strlen(inner) + 1 < sizeof members->name) {
    members->name[size] = '/';
    memcpy(members->name + size + 1, inner, strlen(inner) + 1);
  }
  layer->ctx->subject = members->name;
}

static tc_layer_state find_entry(archive_layer *layer, tc_layer_io *io) {
  const tc_entry *entry = layer->entry;
  if (entry->is_open) {
    tc_layer_state state = layer->is_tar ? tc_tar_skip(&layer->tar, io) : tc_zip_skip(&layer->zip, io);
    return state == TC_LAYER_FINISHED ? TC_LAYER_BUSY : TC_LAYER_GOING;
  }
  layer->ctx->subject = NULL;
  tc_layer_state state = layer->is_tar ? tc_tar_seek(&layer->tar, io) : tc_zip_seek(&layer->zip, io);
  if (state == TC_LAYER_FINISHED && !layer->format && !io->members->is_nested) {
    tc_fail(layer->ctx, TC_BAD_FORMAT, "the %s archive holds no trace%s%s (ERR:fmt)", kind_of(layer),
            layer->reason[0] ? ": " : "", layer->reason);
  }
  if (!entry->is_open || entry->is_folder) return state;
  if (entry->obstacle) {
    skip_entry(layer, entry->obstacle);
    return state;
  }
  layer->content = tc_input_create_inner(layer->ctx, layer->depth);
  layer->entry_state = TC_LAYER_GOING;
  if (!layer->content) return state;
  if (io->members->are_taken) tc_input_take_members(layer->content);
  name_member(layer, io->members);
  return state;
}

static tc_layer_state feed_entry(archive_layer *layer, tc_layer_io *io) {
  tc_layer_io part = {io->input, io->is_last, tc_input_room(layer->content, ENTRY_CHUNK_BYTES), ENTRY_CHUNK_BYTES};
  if (!part.output) return TC_LAYER_BUSY;
  tc_layer_state state = layer->is_tar ? tc_tar_read(&layer->tar, &part) : tc_zip_read(&layer->zip, &part);
  size_t written = ENTRY_CHUNK_BYTES - part.room;
  if (state == TC_LAYER_GOING && !written && part.input.size == io->input.size) {
    if (!io->is_last) return TC_LAYER_GOING;
    state = TC_LAYER_CUT_SHORT;
  }
  io->input = part.input;
  if (written) tc_input_feed(layer->content, written);
  if (state != TC_LAYER_GOING) tc_input_feed(layer->content, 0);
  layer->entry_state = state;
  return TC_LAYER_BUSY;
}

static tc_layer_state judge_entry(archive_layer *layer, tc_members *members) {
  tc_format format = tc_input_format(layer->content);
  tc_str start = tc_str_first(tc_input_window(layer->content), TC_SNIFF_BYTES);
  bool is_manifest = tc_sniff_is_manifest(start);
  bool can_join = !layer->format || (layer->format == TC_FORMAT_PERFETTO && format == TC_FORMAT_PERFETTO);
  name_member(layer, members);
  if (layer->is_continued && !start.size) {
    close_entry(layer);
  } else if (is_manifest ? !members->are_taken : !tc_sniff_is_convincing(start, format)) {
    if (layer->entry_state == TC_LAYER_CUT_SHORT) return TC_LAYER_CUT_SHORT;
    bool is_damaged = layer->entry_state == TC_LAYER_DAMAGED && start.size < TC_SNIFF_BYTES;
    skip_entry(layer, is_damaged ? "damaged" : tc_sniff_obstacle(start));
  } else if (!members->are_taken && !can_join) {
    skip_entry(layer, "a further trace: extract it to convert it");
  } else {
    if (!is_manifest) layer->format = format;
    layer->is_copying = true;
  }
  return TC_LAYER_BUSY;
}

static tc_layer_state end_member(archive_layer *layer, tc_members *members) {
  bool is_incomplete = tc_input_is_incomplete(layer->content);
  members->may_go_on = members->are_taken;
  if (tc_input_next_member(layer->content)) {
    layer->is_copying = false;
    layer->is_continued = true;
    return is_incomplete ? TC_LAYER_DAMAGED : TC_LAYER_FINISHED;
  }
  close_entry(layer);
  if (layer->entry_state == TC_LAYER_CUT_SHORT) {
    members->may_go_on = false;
    return TC_LAYER_CUT_SHORT;
  }
  // Where members are joined, a further one cannot follow half a packet.
  if (is_incomplete || layer->entry_state == TC_LAYER_DAMAGED) return TC_LAYER_DAMAGED;
  return members->are_taken ? TC_LAYER_FINISHED : TC_LAYER_BUSY;
}

static tc_layer_state copy_entry(archive_layer *layer, tc_layer_io *io) {
  tc_str part = tc_str_first(tc_input_window(layer->content), io->room);
  if (part.size) {
    memcpy(io->output, part.data, part.size);
    tc_layer_advance(io, 0, part.size);
    tc_input_consume(layer->content, part.size);
    return TC_LAYER_BUSY;
  }
  switch (tc_input_fill(layer->content)) {
    case TC_INPUT_READY: return TC_LAYER_BUSY;
    case TC_INPUT_STARVED: return feed_entry(layer, io);
    default: name_member(layer, io->members); return end_member(layer, io->members);
  }
}

static tc_layer_state run(void *self, tc_layer_io *io) {
  archive_layer *layer = self;
  if (!layer->content) return find_entry(layer, io);
  if (layer->is_copying) return copy_entry(layer, io);
  switch (tc_input_identify(layer->content)) {
    case TC_INPUT_READY: return TC_LAYER_BUSY;
    case TC_INPUT_STARVED: return feed_entry(layer, io);
    default: return judge_entry(layer, io->members);
  }
}

static void destroy(void *self) {
  close_entry(self);
  tc_layer_destroy_inflater(self);
}

const tc_layer_type tc_layer_zip = {create_zip, run, destroy}, tc_layer_tar = {create_tar, run, destroy};
