#include "input/perfetto/read_ahead.h"

#include "base/inflate.h"
#include "fields.h"
#include "wire/cursor.h"

// Handing over a smaller packet costs more than inflating it. A larger one would hold up too much memory.
enum { MIN_PACKET_BYTES = 16 << 10, MAX_PACKET_BYTES = 1 << 20, MAX_RESULT_BYTES = 8 << 20 };

// The input is the field of TracePacket that holds the packets. The result is empty if they are damaged or too many:
// then the reader inflates them itself, and so reports what it would without helpers.
static void inflate_packets(void **memory, tc_str input, tc_buf *output) {
  (void)memory;
  // Going past a limit fails a context, so this one is not the helper's.
  tc_ctx *ctx = tc_ctx_create(&output->ctx->host);
  tc_cursor cursor = tc_cursor_over(input);
  tc_field field;
  if (!ctx || !tc_cursor_next_cold(&cursor, &field)) return;
  tc_buf packets = tc_buf_make(ctx);
  bool is_zstd = field.number == PB_TracePacket_zstd_compressed_packets;
  bool is_sound = is_zstd ? tc_inflate_zstd(field.bytes, &packets) : tc_inflate(field.bytes, &packets);
  if (is_sound && packets.size <= MAX_RESULT_BYTES) tc_buf_put(output, tc_buf_view(&packets));
  tc_ctx_destroy(ctx);
}

const tc_task_kind tc_task_inflate = {inflate_packets};

// Recorders write compressed packets as a packet's only field.
static bool is_worth_posting(const tc_field *packet) {
  if (packet->number != PB_Trace_packet || packet->bytes.size < MIN_PACKET_BYTES ||
      packet->bytes.size > MAX_PACKET_BYTES)
    return false;
  tc_cursor cursor = tc_cursor_over(packet->bytes);
  tc_field only;
  return tc_cursor_next_cold(&cursor, &only) && tc_cursor_is_done(&cursor) && only.type == TC_WIRE_BYTES &&
         (only.number == PB_TracePacket_compressed_packets || only.number == PB_TracePacket_zstd_compressed_packets);
}

static bool post_one(tc_read_ahead *self) {
  if (self->count == TC_MAX_PACKETS_AHEAD || !tc_tasks_can_post(&self->env->tasks)) return false;
  uint64_t start = tc_input_offset(self->env->input);
  tc_str window = tc_input_window(self->env->input);
  self->searched = TC_MAX(self->searched, start);
  tc_cursor cursor = tc_cursor_over(tc_str_skip(window, (size_t)(self->searched - start)));
  for (tc_field packet; tc_cursor_next_cold(&cursor, &packet);) {
    uint64_t offset = self->searched;
    self->searched = start + (uint64_t)(cursor.at - window.data);
    // The very next packet would only be waited for.
    if (offset == start || !is_worth_posting(&packet)) continue;
    tc_tasks_post(&self->env->tasks, &tc_task_inflate, packet.bytes);
    self->posted[(self->oldest + self->count++) % TC_MAX_PACKETS_AHEAD] = offset;
    return true;
  }
  return false;
}

bool tc_read_ahead_pauses(tc_read_ahead *self) {
  if (self->is_waiting || self->has_result) {
    self->is_waiting = false;
    self->has_result = true;
    return false;
  }
  if (post_one(self)) return true;
  self->is_waiting = self->count && self->posted[self->oldest] == tc_input_offset(self->env->input);
  return self->is_waiting;
}

bool tc_read_ahead_take(tc_read_ahead *self, tc_buf *bytes) {
  if (!self->has_result) return false;
  self->has_result = false;
  self->oldest = (self->oldest + 1) % TC_MAX_PACKETS_AHEAD;
  self->count--;
  tc_buf spare = *bytes;
  *bytes = self->env->answer;
  self->env->answer = spare;
  return bytes->size;
}
