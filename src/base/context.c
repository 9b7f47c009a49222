#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>

struct tc_allocation {
  _Alignas(16) tc_allocation *next;
  tc_allocation *previous;
};

const tc_anomaly TC_CUT_SHORT = {"cut_short", "layers of the input that are cut short, read up to there"};
const tc_anomaly TC_DAMAGED = {"damaged", "places where the input is damaged, read as far as it is good"};
static const tc_anomaly FURTHER_WARNINGS = {"further_warnings", "further warnings, not shown", TC_CAVEAT};

const char *tc_status_code(tc_status status) {
#define CODE(name, code) [name] = (code),
  static const char *const CODES[] = {TC_STATUSES(CODE)};
  return CODES[status];
}

tc_ctx *tc_ctx_create(const tc_host *host) {
  tc_ctx *ctx = host->resize(host->user, NULL, sizeof *ctx);
  if (ctx) *ctx = (tc_ctx){.host = *host};
  return ctx;
}

void tc_ctx_destroy(tc_ctx *ctx) {
  while (ctx->allocations) tc_free(ctx, ctx->allocations + 1);
  ctx->host.resize(ctx->host.user, ctx, 0);
}

bool tc_fail(tc_ctx *ctx, tc_status status, const char *format, ...) {
  if (tc_failed(ctx)) return false;
  ctx->status = status;
  va_list args;
  va_start(args, format);
  vsnprintf(ctx->error, sizeof ctx->error, format, args);
  va_end(args);
  return false;
}

// NULL if the job has failed for lack of room.
static tc_anomaly_count *tally_of(tc_ctx *ctx, const tc_anomaly *anomaly) {
  size_t kind = 0;
  while (kind < ctx->count_kinds && ctx->counts[kind].anomaly != anomaly) kind++;
  if (kind == TC_MAX_ANOMALY_KINDS) {
    tc_fail(ctx, TC_OVER_LIMIT, "the trace has more than %d kinds of damage", TC_MAX_ANOMALY_KINDS);
    return NULL;
  }
  if (kind == ctx->count_kinds) ctx->counts[ctx->count_kinds++].anomaly = anomaly;
  return &ctx->counts[kind];
}

static const char *copy_of_subject(tc_ctx *ctx) {
  char *copy = ctx->subject ? tc_alloc(ctx, strlen(ctx->subject) + 1, 1) : NULL;
  return copy ? memcpy(copy, ctx->subject, strlen(ctx->subject)) : NULL;
}

void tc_count_many(tc_ctx *ctx, const tc_anomaly *anomaly, uint64_t count) {
  tc_anomaly_count *tally = ctx->is_muted || !count ? NULL : tally_of(ctx, anomaly);
  if (!tally) return;
  tally->count += count;
  if (!ctx->subject || tally->has_other_subjects) return;
  if (!tally->subject) tally->subject = copy_of_subject(ctx);
  tally->has_other_subjects = tally->subject && strcmp(tally->subject, ctx->subject) != 0;
}

// False if there is no room for it.
__attribute__((format(printf, 3, 0))) static bool keep_sentence(tc_ctx *ctx, const tc_anomaly *anomaly,
                                                                const char *format, va_list args) {
  if (ctx->is_muted) return false;
  // Notes leave half of the room to warnings.
  bool is_note = anomaly->severity == TC_NOTE;
  if (ctx->warning_count >= (is_note ? TC_MAX_WARNINGS / 2 : TC_MAX_WARNINGS)) {
    if (!is_note) tc_count(ctx, &FURTHER_WARNINGS);
    return false;
  }
  char *text = tc_alloc(ctx, TC_MAX_MESSAGE_BYTES, 1);
  if (!text) return false;
  vsnprintf(text, TC_MAX_MESSAGE_BYTES, format, args);
  ctx->warning_kinds[ctx->warning_count] = anomaly;
  ctx->warning_subjects[ctx->warning_count] = copy_of_subject(ctx);
  ctx->warnings[ctx->warning_count++] = text;
  return true;
}

void tc_tell(tc_ctx *ctx, const tc_anomaly *anomaly, const char *format, ...) {
  tc_anomaly_count *tally = ctx->is_muted ? NULL : tally_of(ctx, anomaly);
  if (!tally) return;
  tally->count++;
  va_list args;
  va_start(args, format);
  if (keep_sentence(ctx, anomaly, format, args)) tally->told++;
  va_end(args);
}

void tc_explain(tc_ctx *ctx, const tc_anomaly *anomaly, const char *format, ...) {
  va_list args;
  va_start(args, format);
  keep_sentence(ctx, anomaly, format, args);
  va_end(args);
}

void tc_count_as_told(tc_ctx *ctx, const tc_anomaly *anomaly, uint64_t count) {
  tc_anomaly_count *tally = ctx->is_muted ? NULL : tally_of(ctx, anomaly);
  if (!tally) return;
  tally->count += count;
  if (tally->told) tally->told += count;
}

static void link_allocation(tc_ctx *ctx, tc_allocation *allocation) {
  *allocation = (tc_allocation){.next = ctx->allocations};
  if (ctx->allocations) ctx->allocations->previous = allocation;
  ctx->allocations = allocation;
}

static tc_allocation *unlink_block(tc_ctx *ctx, void *block) {
  if (!block) return NULL;
  tc_allocation *allocation = (tc_allocation *)block - 1;
  if (allocation->next) allocation->next->previous = allocation->previous;
  if (allocation == ctx->allocations) {
    ctx->allocations = allocation->next;
  } else {
    allocation->previous->next = allocation->next;
  }
  return allocation;
}

void *tc_resize(tc_ctx *ctx, void *block, size_t count, size_t item_size) {
  tc_allocation *old = unlink_block(ctx, block);
  tc_allocation *moved = NULL;
  if (!item_size || count <= SIZE_MAX / 2 / item_size) {
    moved = ctx->host.resize(ctx->host.user, old, sizeof *old + count * item_size);
  }
  if (moved || old) link_allocation(ctx, moved ? moved : old);
  if (moved) return moved + 1;
  // Viewers choose their out-of-memory dialog by these first words.
  tc_fail(ctx, TC_NO_MEMORY, "Cannot enlarge memory: the job needs more memory than it can get");
  return NULL;
}

void *tc_alloc(tc_ctx *ctx, size_t count, size_t item_size) {
  void *block = tc_resize(ctx, NULL, count, item_size);
  return block ? memset(block, 0, count * item_size) : NULL;
}

void tc_free(tc_ctx *ctx, void *block) {
  if (block) ctx->host.resize(ctx->host.user, unlink_block(ctx, block), 0);
}
