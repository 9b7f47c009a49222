// What every part of one job shares: its memory, its first error, and its record of damage in the input.
// Everything allocated here is freed by tc_ctx_destroy, so a module that fails part way need not unwind.
#pragma once

#include "base/str.h"

// name, and the code under which hosts report it
#define TC_STATUSES(X)            \
  X(TC_OK, "OK")                  \
  X(TC_BAD_OPTION, "BAD_OPTION")  \
  X(TC_BAD_FORMAT, "BAD_FORMAT")  \
  X(TC_MALFORMED, "MALFORMED")    \
  X(TC_OVER_LIMIT, "OVER_LIMIT")  \
  X(TC_NO_MEMORY, "NO_MEMORY")    \
  X(TC_STORAGE_FAILED, "STORAGE") \
  X(TC_NOTHING_SELECTED, "NOTHING_SELECTED")

#define TC_STATUS_NAME(name, code) name,
typedef enum { TC_STATUSES(TC_STATUS_NAME) } tc_status;

const char *tc_status_code(tc_status status);

// What a host lends to a job.
typedef struct {
  void *user;
  // Random, so that a trace cannot choose ids that collide in our tables. It never affects output.
  uint64_t hash_seed;
  // As realloc; a size of 0 frees.
  void *(*resize)(void *user, void *block, size_t size);
  // One scratch file that only grows. Used only after a step has returned TC_STEP_NEED_STORAGE.
  bool (*storage_append)(void *user, const uint8_t *data, size_t size);
  bool (*storage_read)(void *user, uint64_t offset, uint8_t *data, size_t size);
} tc_host;

typedef enum {
  // A warning that fails a strict job: the input is damaged, or events were lost, by its recorder or at a limit of
  // ours.
  TC_LOSS,
  // A warning about a sound input: the output has no place for part of it, or is not all that was asked for.
  TC_CAVEAT,
  // No warning: what any sound trace may have, such as the end of a slice that began before the recording.
  TC_NOTE,
} tc_severity;

// A kind of damage, loss or oddity that a job survives. The module that meets it declares it, as a constant.
typedef struct {
  const char *name;      // The key in the report
  const char *text;      // Names what was counted and what became of it; the count follows
  tc_severity severity;  // TC_LOSS if it is left out
} tc_anomaly;

// These two are the same in every format, so that a pipeline has one key to look for.
extern const tc_anomaly TC_CUT_SHORT, TC_DAMAGED;

typedef struct {
  const tc_anomaly *anomaly;
  uint64_t count;
  // How many of them have a sentence of their own.
  uint64_t told;
  // The subject of the first that was only counted, or NULL; and whether others had another.
  const char *subject;
  bool has_other_subjects;
} tc_anomaly_count;

enum { TC_MAX_MESSAGE_BYTES = 2048, TC_MAX_ANOMALY_KINDS = 256, TC_MAX_WARNINGS = 50 };

typedef struct tc_allocation tc_allocation;

typedef struct {
  tc_host host;
  tc_status status;
  char error[TC_MAX_MESSAGE_BYTES];
  tc_anomaly_count counts[TC_MAX_ANOMALY_KINDS];
  size_t count_kinds;
  // Set during all replays but one, so that each anomaly counts once.
  bool is_muted;
  // The sentences that were told, notes among them.
  char *warnings[TC_MAX_WARNINGS];
  const tc_anomaly *warning_kinds[TC_MAX_WARNINGS];
  const char *warning_subjects[TC_MAX_WARNINGS];
  size_t warning_count;
  // The member of an archive that is being worked on, or NULL. Findings name theirs if there turn out to be several.
  const char *subject;
  bool names_subjects;
  tc_allocation *allocations;
} tc_ctx;

tc_ctx *tc_ctx_create(const tc_host *host);
void tc_ctx_destroy(tc_ctx *ctx);

// Records an error, unless there is one already. Always returns false.
__attribute__((format(printf, 3, 4))) bool tc_fail(tc_ctx *ctx, tc_status status, const char *format, ...);
static inline bool tc_failed(const tc_ctx *ctx) { return ctx->status != TC_OK; }

// Takes back an error that its caller can do without, such as that of one member of an archive.
static inline void tc_forgive(tc_ctx *ctx) { ctx->status = TC_OK; }

// Counts one, and gives the user a sentence about it. What may happen often is only counted.
__attribute__((format(printf, 3, 4))) void tc_tell(tc_ctx *ctx, const tc_anomaly *anomaly, const char *format, ...);
// A sentence about an anomaly that is counted elsewhere, such as where it first occurred.
__attribute__((format(printf, 3, 4))) void tc_explain(tc_ctx *ctx, const tc_anomaly *anomaly, const char *format, ...);
// Counts further ones that the sentence told of this anomaly covers too, so that they get no line of their own.
void tc_count_as_told(tc_ctx *ctx, const tc_anomaly *anomaly, uint64_t count);
// The report gives one line for all that are counted of a kind. A count of 0 changes nothing, and neither does any
// count while the context is muted.
void tc_count_many(tc_ctx *ctx, const tc_anomaly *anomaly, uint64_t count);
static inline void tc_count(tc_ctx *ctx, const tc_anomaly *anomaly) { tc_count_many(ctx, anomaly, 1); }

// On failure these record the error and return NULL, and an old block stays valid. Only tc_alloc zeroes.
TC_MUST_CHECK void *tc_alloc(tc_ctx *ctx, size_t count, size_t item_size);
TC_MUST_CHECK void *tc_resize(tc_ctx *ctx, void *block, size_t count, size_t item_size);
void tc_free(tc_ctx *ctx, void *block);
#define TC_NEW(ctx, type) ((type *)tc_alloc(ctx, 1, sizeof(type)))
