#include "input/unwrap/input.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "input/unwrap/layer.h"

enum { UNWRAP_CHUNK_BYTES = 512 << 10, STEPS_BEFORE_PAUSE = 16 };

// Stage 0 holds the host's bytes, and each further one what its layer makes of the stage before.
typedef struct {
  tc_buf bytes;
  size_t consumed;
  uint64_t dropped;
  bool has_ended;
  tc_format wrapping;
  const tc_layer_type *layer_type;
  void *layer;
} stage;

struct tc_input {
  tc_ctx *ctx;
  stage stages[1 + TC_MAX_COMPRESSION_LAYERS];
  size_t last;
  // How many layers lie around the host's bytes, if those are a file in an archive.
  size_t outer_depth;
  const char *obstacle;
  bool takes_any_text;
  bool is_pausing;
  bool is_open;
  bool is_incomplete;
  tc_format format;
  bool is_archive, is_at_later_member;
  tc_members members;
};

static const tc_layer_type *layer_for(tc_format format) {
  switch (format) {
    case TC_FORMAT_GZIP: return &tc_layer_gzip;
    case TC_FORMAT_ZSTD: return &tc_layer_zstd;
    case TC_FORMAT_ZIP: return &tc_layer_zip;
    case TC_FORMAT_TAR: return &tc_layer_tar;
    case TC_FORMAT_CTRACE: return &tc_layer_ctrace;
    case TC_FORMAT_CR_TEXT: return &tc_layer_cr_text;
    default: return NULL;
  }
}

static tc_str window_of(const stage *from) { return tc_str_skip(tc_buf_view(&from->bytes), from->consumed); }

static uint8_t *room_in(stage *into, size_t size) {
  tc_buf_drop_first(&into->bytes, into->consumed);
  into->dropped += into->consumed;
  into->consumed = 0;
  return tc_buf_reserve(&into->bytes, size);
}

tc_input *tc_input_create_inner(tc_ctx *ctx, size_t depth) {
  tc_input *input = TC_NEW(ctx, tc_input);
  if (!input) return NULL;
  input->ctx = ctx;
  input->outer_depth = depth;
  input->members.is_nested = depth;
  for (size_t index = 0; index < TC_COUNT_OF(input->stages); index++) input->stages[index].bytes = tc_buf_make(ctx);
  return input;
}

tc_input *tc_input_create(tc_ctx *ctx) { return tc_input_create_inner(ctx, 0); }

void tc_input_destroy(tc_input *input) {
  if (!input) return;
  if (input->ctx->subject == input->members.name) input->ctx->subject = NULL;
  for (stage *each = input->stages; each <= &input->stages[input->last]; each++) {
    if (each->layer) each->layer_type->destroy(each->layer);
    tc_buf_free(&each->bytes);
  }
  tc_free(input->ctx, input);
}

uint8_t *tc_input_room(tc_input *input, size_t size) { return room_in(&input->stages[0], size); }

void tc_input_feed(tc_input *input, size_t size) {
  input->stages[0].bytes.size += size;
  input->stages[0].has_ended = size == 0;
  if (!size) tc_buf_shrink(&input->stages[0].bytes);
}

uint64_t tc_input_fed_bytes(const tc_input *input) { return input->stages[0].dropped + input->stages[0].bytes.size; }
uint64_t tc_input_used_bytes(const tc_input *input) { return input->stages[0].dropped + input->stages[0].consumed; }

static tc_input_state fill_stage(tc_input *input, size_t index) {
  stage *into = &input->stages[index];
  if (into->has_ended || tc_failed(input->ctx)) return TC_INPUT_ENDED;
  if (index == 0) return TC_INPUT_STARVED;
  stage *from = into - 1;
  tc_str offered = window_of(from);
  tc_layer_io io = {offered,    from->has_ended, room_in(into, UNWRAP_CHUNK_BYTES), UNWRAP_CHUNK_BYTES,
                    input->ctx, &input->members};
  if (!io.output) return TC_INPUT_ENDED;
  tc_layer_state state = into->layer_type->run(into->layer, &io);
  from->consumed += offered.size - io.input.size;
  tc_buf_commit(&into->bytes, io.output);
  bool is_stuck = state == TC_LAYER_GOING && io.input.size == offered.size && io.room == UNWRAP_CHUNK_BYTES;
  if (is_stuck && !from->has_ended)
    return fill_stage(input, index - 1) == TC_INPUT_STARVED ? TC_INPUT_STARVED : TC_INPUT_READY;
  if (is_stuck) state = TC_LAYER_CUT_SHORT;
  if (state == TC_LAYER_CUT_SHORT || state == TC_LAYER_DAMAGED) {
    input->is_incomplete = true;
    bool is_cut = state == TC_LAYER_CUT_SHORT;
    tc_tell(input->ctx, is_cut ? &TC_CUT_SHORT : &TC_DAMAGED,
            "the %s data is %s; %" PRIu64 " bytes of its content could be read", tc_format_name(into->wrapping),
            is_cut ? "cut short" : "damaged", into->dropped + into->bytes.size);
  }
  into->has_ended = state != TC_LAYER_GOING && state != TC_LAYER_BUSY;
  return TC_INPUT_READY;
}

tc_input_state tc_input_fill(tc_input *input) { return fill_stage(input, input->last); }

static void add_layer(tc_input *input, const tc_layer_type *type) {
  if (input->outer_depth + input->last == TC_MAX_COMPRESSION_LAYERS) {
    tc_fail(input->ctx, TC_OVER_LIMIT, "the file is compressed more than %d times over", TC_MAX_COMPRESSION_LAYERS);
    return;
  }
  stage *added = &input->stages[++input->last];
  added->wrapping = input->format;
  input->is_archive |= type == &tc_layer_zip || type == &tc_layer_tar;
  added->layer_type = type;
  added->layer = type->create(input->ctx, input->outer_depth + input->last);
}

void tc_input_add_layer(tc_input *input, const tc_layer_type *type) {
  add_layer(input, type);
  input->is_open = false;
}

bool tc_input_refuse(tc_input *input) {
  tc_ctx *ctx = input->ctx;
  if (input->obstacle) return tc_fail(ctx, TC_BAD_FORMAT, "the file is %s (ERR:fmt)", input->obstacle);
  // A damaged wrapping is the likelier cause, so it is named.
  bool is_empty = !tc_input_offset(input) && !tc_input_window(input).size && !input->is_incomplete;
  return tc_fail(ctx, TC_BAD_FORMAT, "%s%s%s (ERR:fmt)",
                 is_empty ? "the file is empty" : "the file is not a trace in a known format",
                 ctx->warning_count ? ": " : "", ctx->warning_count ? ctx->warnings[ctx->warning_count - 1] : "");
}

tc_input_state tc_input_identify(tc_input *input) {
  if (input->is_open || tc_failed(input->ctx)) return TC_INPUT_ENDED;
  tc_input_state state = tc_input_window(input).size < TC_SNIFF_BYTES ? tc_input_fill(input) : TC_INPUT_ENDED;
  if (state != TC_INPUT_ENDED) return state;
  tc_str start = tc_str_first(tc_input_window(input), TC_SNIFF_BYTES);
  if (start.size || !input->is_at_later_member) input->format = tc_sniff(start);
  if (input->format == TC_FORMAT_UNKNOWN) input->obstacle = tc_sniff_obstacle(start);
  const tc_layer_type *type = layer_for(input->format);
  if (type) add_layer(input, type);
  input->is_open = !type;
  return TC_INPUT_READY;
}

tc_input_state tc_input_open(tc_input *input) {
  bool was_open = input->is_open;
  tc_input_state state = TC_INPUT_READY;
  for (int steps = 0; state == TC_INPUT_READY && steps < STEPS_BEFORE_PAUSE; steps++) state = tc_input_identify(input);
  input->is_pausing = state == TC_INPUT_READY && !input->is_open;
  if (tc_failed(input->ctx)) return TC_INPUT_ENDED;
  if (!input->is_open) return TC_INPUT_STARVED;
  if (!was_open && !tc_input_window(input).size && !input->takes_any_text && !input->is_at_later_member)
    tc_input_refuse(input);
  return tc_failed(input->ctx) ? TC_INPUT_ENDED : TC_INPUT_READY;
}

void tc_input_take_members(tc_input *input) { input->members.are_taken = true; }

void tc_input_join_members(tc_input *input) {
  if (input->members.may_go_on && !input->is_incomplete) input->stages[input->last].has_ended = false;
  input->members.are_taken = input->members.may_go_on = false;
}

bool tc_input_next_member(tc_input *input) {
  stage *last = &input->stages[input->last];
  if (!input->members.may_go_on) return false;
  last->bytes.size = last->consumed = last->dropped = 0;
  last->has_ended = input->members.may_go_on = input->is_open = input->is_incomplete = false;
  input->is_at_later_member = true;
  input->obstacle = NULL;
  return true;
}

const char *tc_input_member_name(const tc_input *input) { return input->is_archive ? input->members.name : NULL; }

void tc_input_take_any_text(tc_input *input) { input->takes_any_text = true; }
bool tc_input_has_obstacle(const tc_input *input) { return input->obstacle; }
bool tc_input_is_pausing(const tc_input *input) { return input->is_pausing; }

tc_format tc_input_format(const tc_input *input) { return input->format; }

tc_format tc_input_wrapping(const tc_input *input, size_t index) {
  tc_format wrapping = index < input->last ? input->stages[index + 1].wrapping : TC_FORMAT_UNKNOWN;
  return wrapping == TC_FORMAT_CR_TEXT ? TC_FORMAT_UNKNOWN : wrapping;
}

tc_str tc_input_window(const tc_input *input) { return window_of(&input->stages[input->last]); }
void tc_input_consume(tc_input *input, size_t size) { input->stages[input->last].consumed += size; }

uint64_t tc_input_offset(const tc_input *input) {
  return input->stages[input->last].dropped + input->stages[input->last].consumed;
}

bool tc_input_is_incomplete(const tc_input *input) { return input->is_incomplete; }
