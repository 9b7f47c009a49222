#include "engine/engine.h"

#include <stdio.h>

#include "engine/import/import.h"

enum { INSTRUCTIONS_BETWEEN_STOP_CHECKS = 100000, MAX_NAME_BYTES = 1024 };

// Viewers choose their out-of-memory dialog by the first words.
static const char TOO_BIG[] =
    "Cannot enlarge memory: the trace is too big for the engine. Cut a part out of it first, as with "
    "\"traceconv json --from TIME --to TIME\", and load that";

struct tc_engine {
  tc_host host;
  int (*should_stop)(void *user);
  // Opened when it is first needed.
  tc_database *db;

  char trace_name[MAX_NAME_BYTES];
  bool keeps_ftrace_events;
  uint64_t appended_bytes;
  bool is_finalized;
  // Holds the import, and the tables that it gives when it is done.
  tc_ctx *trace_ctx;
  tc_import *import;
  tc_tables *tables;
  // It stays until the next trace.
  char failure[TC_MAX_MESSAGE_BYTES + 16];
  bool is_finalized_twice;
};

tc_engine *tc_engine_create(const tc_host *host, int (*should_stop)(void *user)) {
  tc_engine *self = host->resize(host->user, NULL, sizeof *self);
  if (self) *self = (tc_engine){.host = *host, .should_stop = should_stop, .keeps_ftrace_events = true};
  return self;
}

void tc_engine_restore_tables(tc_engine *self) {
  tc_database_close(self->db);
  self->db = NULL;
}

static void drop_trace(tc_engine *self) {
  tc_engine_restore_tables(self);
  self->import = NULL;
  if (self->trace_ctx) tc_ctx_destroy(self->trace_ctx);
  self->trace_ctx = NULL;
  self->tables = NULL;
}

void tc_engine_reset(tc_engine *self, const char *trace_name, bool keeps_ftrace_events) {
  drop_trace(self);
  *self = (tc_engine){.host = self->host, .should_stop = self->should_stop, .keeps_ftrace_events = keeps_ftrace_events};
  snprintf(self->trace_name, sizeof self->trace_name, "%s", trace_name ? trace_name : "");
}

void tc_engine_destroy(tc_engine *self) {
  drop_trace(self);
  self->host.resize(self->host.user, self, 0);
}

const tc_host *tc_engine_host(const tc_engine *self) { return &self->host; }

static void fail(tc_engine *self, tc_status status, const char *message) {
  snprintf(self->failure, sizeof self->failure, "%s%s", status == TC_NO_MEMORY ? TOO_BIG : message,
           status == TC_BAD_FORMAT ? " (ERR:fmt)" : "");
  drop_trace(self);
}

// False if the trace has failed.
static bool start_import(tc_engine *self) {
  if (self->import || *self->failure) return self->import != NULL;
  self->trace_ctx = tc_ctx_create(&self->host);
  self->import = self->trace_ctx ? tc_import_create(self->trace_ctx, self->keeps_ftrace_events) : NULL;
  if (!self->import) fail(self, TC_NO_MEMORY, "");
  return self->import != NULL;
}

void tc_engine_append(tc_engine *self, tc_str bytes) {
  if (self->is_finalized) tc_engine_reset(self, NULL, self->keeps_ftrace_events);
  self->appended_bytes += bytes.size;
  if (bytes.size && start_import(self)) tc_import_feed(self->import, bytes);
}

void tc_engine_finalize(tc_engine *self) {
  self->is_finalized_twice = self->is_finalized;
  if (!self->is_finalized && start_import(self)) tc_import_feed(self->import, TC_STR(""));
  self->is_finalized = true;
}

bool tc_engine_work(tc_engine *self) {
  if (!self->import) return false;
  tc_step step = tc_import_step(self->import);
  const tc_ctx *ctx = self->trace_ctx;
  if (tc_failed(ctx)) {
    fail(self, ctx->status, ctx->error);
    return false;
  }
  if (step != TC_STEP_DONE) return step != TC_STEP_NEED_INPUT;
  self->tables = tc_import_tables(self->import);
  self->import = NULL;
  // Tables that queries made meanwhile stay, unless one has taken a name that the trace needs.
  if (self->db && tc_database_add_tables(self->db, self->tables) != SQLITE_OK) tc_engine_restore_tables(self);
  return false;
}

const char *tc_engine_load_error(const tc_engine *self) {
  if (*self->failure) return self->failure;
  return self->is_finalized_twice ? "The trace has been finalized already" : NULL;
}

uint64_t tc_engine_appended_bytes(const tc_engine *self) { return self->appended_bytes; }

const char *tc_engine_trace_name(const tc_engine *self) {
  if (!self->appended_bytes) return "";
  return *self->trace_name ? self->trace_name : "Unnamed trace";
}

const tc_tables *tc_engine_tables(const tc_engine *self) { return self->tables; }

tc_database *tc_engine_database(tc_engine *self) {
  if (self->db || !(self->db = tc_database_open(&self->host))) return self->db;
  if (self->tables && tc_database_add_tables(self->db, self->tables) != SQLITE_OK) {
    tc_engine_restore_tables(self);
    return NULL;
  }
  sqlite3_progress_handler(self->db->db, INSTRUCTIONS_BETWEEN_STOP_CHECKS, self->should_stop, self->host.user);
  return self->db;
}
