#include "profile/change_log.h"

#include "wire/encode.h"

tc_change_log tc_change_log_make(tc_ctx *ctx) {
  return (tc_change_log){.recent = tc_buf_make(ctx), .loaded = tc_buf_make(ctx)};
}

void tc_change_log_put(tc_change_log *log, uint32_t stack, const uint64_t differences[TC_HEAP_VALUES]) {
  uint8_t *at = tc_buf_reserve(&log->recent, (size_t)TC_MAX_VARINT_BYTES * (TC_HEAP_VALUES + 1));
  if (!at) return;
  at = tc_encode_varint(at, stack);
  for (int value = 0; value < TC_HEAP_VALUES; value++) at = tc_encode_varint(at, tc_zigzag(differences[value]));
  tc_buf_commit(&log->recent, at);
}

void tc_change_log_end_run(tc_change_log *log, tc_arena *arena, void **runs) {
  uint64_t end = log->stored_bytes + log->recent.size;
  tc_change_run *run = end > log->run_start ? tc_arena_alloc(log->recent.ctx, arena, sizeof *run) : NULL;
  if (!run) return;
  *run = (tc_change_run){*runs, log->run_start, (size_t)(end - log->run_start)};
  *runs = run;
  log->run_start = end;
}

tc_step tc_change_log_spill(tc_change_log *log, size_t budget_bytes) {
  tc_ctx *ctx = log->recent.ctx;
  if (log->recent.size <= budget_bytes) return TC_STEP_BUSY;
  if (!log->has_storage) {
    log->has_storage = true;
    return TC_STEP_NEED_STORAGE;
  }
  if (!ctx->host.storage_append(ctx->host.user, log->recent.data, log->recent.size)) {
    tc_fail(ctx, TC_STORAGE_FAILED, "cannot write to temporary storage");
  }
  log->stored_bytes += log->recent.size;
  log->recent.size = 0;
  return TC_STEP_BUSY;
}

tc_str tc_change_log_load(tc_change_log *log, const tc_change_run *run) {
  tc_ctx *ctx = log->recent.ctx;
  if (run->offset >= log->stored_bytes)
    return (tc_str){log->recent.data + (run->offset - log->stored_bytes), run->size};
  uint8_t *room = tc_buf_reserve(&log->loaded, run->size);
  if (room && ctx->host.storage_read(ctx->host.user, run->offset, room, run->size)) return (tc_str){room, run->size};
  tc_fail(ctx, TC_STORAGE_FAILED, "cannot read from temporary storage");
  return TC_STR("");
}

bool tc_change_log_next(tc_str *changes, uint32_t *stack, uint64_t differences[TC_HEAP_VALUES]) {
  tc_cursor cursor = tc_cursor_over(*changes);
  uint64_t number;
  if (!tc_cursor_varint(&cursor, &number)) return false;
  *stack = (uint32_t)number;
  for (int value = 0; value < TC_HEAP_VALUES; value++) {
    if (!tc_cursor_varint(&cursor, &number)) return false;
    differences[value] = (uint64_t)tc_unzigzag(number);
  }
  *changes = tc_str_between(cursor.at, cursor.end);
  return true;
}
