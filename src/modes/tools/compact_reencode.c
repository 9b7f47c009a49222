// The trace again, with its scheduler events in compact form. Compressed packets that change are compressed again.
// It works on 32 MiB of packets at a time, which the compactor previews before it rewrites any of them.
#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "fields.h"
#include "modes/mode.h"
#include "packets/compactor.h"
#include "packets/compressor.h"
#include "wire/encode.h"

enum { PREVIEW_BYTES = 32 << 20, BYTES_PER_STEP = 1 << 20, COST_OF_A_PACKET_BYTES = 16 };

// The file, or the content of a compressed packet.
typedef struct {
  tc_buf holder;
  tc_buf packets;
  uint64_t moved_events;
} level;

typedef struct {
  tc_env *env;
  tc_packets *packets;
  tc_compactor *compactor;
  tc_compressor *compressor;
  // Packets that have been previewed, each as a field whose number is 1 more than its depth.
  tc_buf queue;
  size_t queue_start;
  bool is_draining;
  bool has_ended;
  bool is_compressing;
  uint32_t depth;
  level levels[1 + TC_MAX_COMPRESSION_LAYERS];
  uint64_t written_bytes;
} reencoder;

static void *create(tc_env *env) {
  tc_ctx *ctx = env->ctx;
  reencoder *self = TC_NEW(ctx, reencoder);
  if (!self) return NULL;
  *self = (reencoder){env, tc_packets_create(ctx, env->input), tc_compactor_create(ctx), tc_compressor_create(ctx),
                      tc_buf_make(ctx)};
  for (size_t depth = 0; depth < TC_COUNT_OF(self->levels); depth++) {
    self->levels[depth] = (level){tc_buf_make(ctx), tc_buf_make(ctx)};
  }
  if (self->packets) tc_packets_keep_empty(self->packets);
  return self;
}

static void put_packet(reencoder *self, tc_str packet, uint64_t moved_events) {
  tc_buf *out = self->depth ? &self->levels[self->depth].packets : &self->env->output;
  size_t before = out->size;
  tc_put_bytes_field(out, PB_Trace_packet, packet);
  self->levels[self->depth].moved_events += moved_events;
  if (!self->depth) self->written_bytes += out->size - before;
}

// The packet has been parsed before, and whatever was odd about it has been counted.
static void parse_again(tc_ctx *ctx, tc_str bytes, tc_packet *packet) {
  ctx->is_muted = true;
  if (!tc_packet_parse(ctx, bytes, packet)) packet->payload_count = 0;
  ctx->is_muted = false;
}

// Does a little towards closing the innermost compressed packet. It stays as it was unless it has become smaller.
static void close_level(reencoder *self) {
  level *inner = &self->levels[self->depth];
  tc_packet holder;
  parse_again(self->env->ctx, tc_buf_view(&inner->holder), &holder);
  const tc_payload *old = tc_packet_compressed(&holder);
  if (!old) return;
  if (inner->moved_events) {
    if (!self->is_compressing) tc_compressor_start(self->compressor, old->number, tc_buf_view(&inner->packets));
    self->is_compressing = !tc_compressor_work(self->compressor);
    if (self->is_compressing) return;
  }
  self->depth--;
  tc_str compressed = tc_compressor_result(self->compressor);
  if (!inner->moved_events || compressed.size >= old->bytes.size) {
    put_packet(self, holder.bytes, 0);
    return;
  }
  inner->packets.size = 0;
  TC_EACH_FIELD(field, holder.bytes) {
    if (field.bytes.data == old->bytes.data) field.bytes = compressed;
    tc_put_field(&inner->packets, &field);
  }
  put_packet(self, tc_buf_view(&inner->packets), inner->moved_events);
}

static void rewrite(reencoder *self, tc_str bytes) {
  tc_packet packet;
  parse_again(self->env->ctx, bytes, &packet);
  if (tc_packet_compressed(&packet)) {
    level *inner = &self->levels[++self->depth];
    inner->moved_events = inner->holder.size = inner->packets.size = 0;
    tc_buf_put(&inner->holder, bytes);
    return;
  }
  uint64_t moved_events;
  tc_str smaller = tc_compactor_rewrite(self->compactor, &packet, &moved_events);
  put_packet(self, moved_events ? smaller : bytes, moved_events);
}

static void drain_queue(reencoder *self) {
  tc_cursor cursor = tc_cursor_over(tc_str_skip(tc_buf_view(&self->queue), self->queue_start));
  tc_field queued;
  for (size_t work = 0; work < BYTES_PER_STEP && tc_cursor_next(&cursor, &queued) && !tc_failed(self->env->ctx);) {
    if (self->depth >= queued.number) {
      close_level(self);
      if (self->is_compressing || self->levels[self->depth + 1].moved_events) return;
      cursor.at = self->queue.data + self->queue_start;
      continue;
    }
    rewrite(self, queued.bytes);
    self->queue_start = (size_t)(cursor.at - self->queue.data);
    work += queued.bytes.size + COST_OF_A_PACKET_BYTES;
  }
  if (self->queue_start == self->queue.size) self->queue_start = self->queue.size = 0;
}

static tc_step fill_queue(reencoder *self) {
  for (tc_packet packet;;) {
    tc_packets_state state = tc_packets_next(self->packets, &packet);
    if (state == TC_PACKETS_PACKET) tc_compactor_preview(self->compactor, &packet);
    if (state == TC_PACKETS_PACKET || state == TC_PACKETS_COMPRESSED) {
      tc_put_bytes_field(&self->queue, packet.depth + 1, packet.bytes);
      // Where the queue ends must not depend on how the input is cut into chunks.
      if (self->queue.size < PREVIEW_BYTES) continue;
    } else if (state != TC_PACKETS_ENDED) {
      return state == TC_PACKETS_STARVED ? TC_STEP_NEED_INPUT : TC_STEP_BUSY;
    }
    self->has_ended = state == TC_PACKETS_ENDED;
    self->is_draining = true;
    return TC_STEP_BUSY;
  }
}

static void report_sizes(const reencoder *self) {
  uint64_t before = tc_input_offset(self->env->input), moved = self->levels[0].moved_events;
  char note[TC_MAX_MESSAGE_BYTES];
  snprintf(note, sizeof note, "%" PRIu64 " bytes before%s, %" PRIu64 " after (%.0f%%); events compacted: %" PRIu64,
           before, tc_input_wrapping(self->env->input, 0) ? " (decompressed)" : "", self->written_bytes,
           100 * (double)self->written_bytes / (double)TC_MAX(before, 1), moved);
  cJSON_AddNumberToObject(self->env->report, "compactedEvents", (double)moved);
  cJSON_AddItemToObject(self->env->report, "notes", cJSON_CreateStringArray((const char *[]){note}, 1));
}

static tc_step step(void *state) {
  reencoder *self = state;
  if (self->is_draining) {
    drain_queue(self);
    self->is_draining = self->queue.size > 0;
  } else if (!self->has_ended) {
    return fill_queue(self);
  } else if (self->depth) {
    close_level(self);
  } else {
    report_sizes(self);
    return TC_STEP_DONE;
  }
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_compact_reencode = {"compact_reencode", create, step};
