#include "engine/rpc/query.h"

#include <time.h>

#include "engine/rpc/batch.h"
#include "engine/sql/advice.h"
#include "engine/sql/script.h"
#include "engine/sql/statement.h"
#include "wire/cold.h"
#include "wire/encode.h"

enum { FIELD_QUERY_RESULT = 203, FIELD_BATCH = 3 };
// Of all column names, and of the SQL or the error that a response repeats.
enum { MAX_TEXT_BYTES = 1 << 20 };
// Enough for the length of any message, so that closing one never moves its aligned doubles.
enum { LENGTH_BYTES = 4 };

struct tc_query {
  tc_ctx *ctx;
  tc_database *database;
  bool gives_all_results;
  struct timespec started;
  // All of the SQL, the latest statement in it, and those that have not been prepared.
  const char *script, *latest, *rest;
  sqlite3_stmt *statement;
  bool gives_rows;
  bool has_given_row;
  bool has_sent_first_message;
  bool is_done;
  uint32_t statement_count;
  uint32_t statement_with_output_count;
  // What the next message will hold. Its strings are in `texts`.
  Tc__Rpc__QueryResult result;
  tc_batch batch;
  tc_arena texts;
};

static char *keep_text(tc_query *self, const char *text) {
  return tc_valid_text(self->ctx, &self->texts, tc_str_of(text));
}

static void fail(tc_query *self, const char *error) {
  self->is_done = true;
  self->result.error = keep_text(self, strlen(error) < MAX_TEXT_BYTES ? error : "the error is too long to send");
}

// Takes the error's message.
static void fail_with_error(tc_query *self, int status, tc_sql_error error) {
  bool is_about_the_sql = status != SQLITE_NOMEM && status != SQLITE_INTERRUPT && error.message;
  char *advised = is_about_the_sql ? tc_sql_advise(self->database, self->script, &error) : NULL;
  if (advised || status == SQLITE_INTERRUPT) {
    fail(self, advised ? advised : sqlite3_errstr(status));
  } else {
    self->is_done = true;
    self->result.error = "The query needs more memory than the engine can get: out of memory";
  }
  sqlite3_free(advised);
  sqlite3_free(error.message);
}

static void fail_with_status(tc_query *self, int status) {
  // All that is known is which statement failed, and that needs no saying if there is only one.
  bool is_alone = self->statement_count == 1 && !*self->rest;
  tc_sql_error error = {.place = is_alone ? NULL : self->latest};
  fail_with_error(self, tc_database_explain(self->database, status, &error.message), error);
}

tc_query *tc_query_create(tc_database *database, const Tc__Rpc__QueryArgs *args) {
  tc_ctx *ctx = tc_ctx_create(database->host);
  tc_query *self = ctx ? TC_NEW(ctx, tc_query) : NULL;
  tc_str sql = args ? (tc_str){args->sql_query.data, args->sql_query.len} : TC_STR("");
  uint8_t *copy = self ? tc_alloc(ctx, sql.size + 1, 1) : NULL;
  if (!copy) {
    if (ctx) tc_ctx_destroy(ctx);
    return NULL;
  }
  tc_copy(copy, sql.data, sql.size);
  *self = (tc_query){.ctx = ctx,
                     .database = database,
                     .gives_all_results = args && args->all_results,
                     .script = (char *)copy,
                     .rest = tc_sql_skip_to_statement((char *)copy),
                     .result = TC__RPC__QUERY_RESULT__INIT,
                     .batch = tc_batch_make(ctx, args && args->whole_text)};
  timespec_get(&self->started, TIME_UTC);
  if (!args) {
    fail(self, "The request has no query_args");
  } else if (tc_str_find(sql, 0) < sql.size) {
    fail(self, "The SQL holds a NUL character; it must be UTF-8 text");
  } else if (!*self->rest) {
    fail(self, "No valid SQL to run");
  } else if (tc_sql_nests_too_deeply(self->rest)) {
    fail(self, "The SQL nests parentheses too deeply");
  }
  return self;
}

void tc_query_destroy(tc_query *self) {
  sqlite3_finalize(self->statement);
  tc_ctx_destroy(self->ctx);
}

static void name_columns(tc_query *self) {
  size_t count = (size_t)sqlite3_column_count(self->statement);
  char **names = tc_arena_alloc(self->ctx, &self->texts, (count + 1) * sizeof *names);
  size_t total_bytes = 0;
  for (size_t column = 0; column < count; column++) {
    const char *name = sqlite3_column_name(self->statement, (int)column);
    if (!names || !name || (total_bytes += strlen(name)) > MAX_TEXT_BYTES) {
      fail_with_status(self, names && name ? SQLITE_TOOBIG : SQLITE_NOMEM);
      return;
    }
    names[column] = keep_text(self, name);
  }
  self->result.column_names = names;
  self->result.n_column_names = count;
}

static void prepare_statement(tc_query *self) {
  tc_sql_error error = {0};
  self->latest = self->rest;
  int status = tc_statement_prepare(self->database, &self->rest, &self->statement, &error);
  if (status != SQLITE_OK) {
    fail_with_error(self, status, error);
    return;
  }
  // Whether this is the last must be known before it runs, and the next cannot be prepared until it has.
  self->rest = tc_sql_skip_to_statement(self->rest);
  self->statement_count++;
  self->has_given_row = false;
  self->gives_rows = self->gives_all_results || !*self->rest;
  if (self->gives_rows) name_columns(self);
  const char *sql = *self->rest ? NULL : sqlite3_sql(self->statement);
  if (sql && strlen(sql) < MAX_TEXT_BYTES) self->result.last_statement_sql = keep_text(self, sql);
}

// Returns whether the statement has ended.
static bool run_statement(tc_query *self) {
  if (!self->statement) return true;
  int column_count = sqlite3_column_count(self->statement);
  while (!tc_batch_is_full(&self->batch, column_count)) {
    int status = sqlite3_step(self->statement);
    if (status == SQLITE_ROW) {
      self->statement_with_output_count += !self->has_given_row;
      self->has_given_row = true;
      status = self->gives_rows ? tc_batch_add_row(&self->batch, self->statement) : SQLITE_OK;
    }
    if (status == SQLITE_OK) continue;
    if (status != SQLITE_DONE) fail_with_status(self, status);
    return true;
  }
  return false;
}

static void gather_batch(tc_query *self) {
  while (!self->is_done) {
    if (!self->statement) prepare_statement(self);
    if (self->is_done || !run_statement(self)) return;
    bool had_result = self->gives_rows && sqlite3_column_count(self->statement);
    sqlite3_finalize(self->statement);
    self->statement = NULL;
    if (!*self->rest) self->is_done = true;
    if (had_result) return;
  }
}

static double elapsed_ms(const tc_query *self) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)(now.tv_sec - self->started.tv_sec) * 1e3 + (double)(now.tv_nsec - self->started.tv_nsec) / 1e6;
}

bool tc_query_next(tc_query *self, const Tc__Rpc__Message *envelope, tc_buf *frame) {
  gather_batch(self);
  if (tc_failed(self->ctx)) fail_with_status(self, SQLITE_NOMEM);
  Tc__Rpc__QueryResult *result = &self->result;
  result->has_statement_count = result->has_statement_with_output_count = !self->has_sent_first_message;
  result->statement_count = self->statement_count;
  result->statement_with_output_count = self->statement_with_output_count;
  result->has_elapsed_time_ms = true;
  result->elapsed_time_ms = elapsed_ms(self);

  frame->size = 0;
  tc_nested message_field = tc_put_open_padded(frame, TC_FIELD_STREAM_MESSAGE, LENGTH_BYTES);
  tc_cold_pack(frame, &envelope->base);
  tc_nested result_field = tc_put_open_padded(frame, FIELD_QUERY_RESULT, LENGTH_BYTES);
  tc_cold_pack(frame, &result->base);
  tc_nested batch_field = tc_put_open_padded(frame, FIELD_BATCH, LENGTH_BYTES);
  tc_batch_write(&self->batch, self->is_done, frame);
  tc_put_close(frame, batch_field);
  tc_put_close(frame, result_field);
  tc_put_close(frame, message_field);

  self->has_sent_first_message = true;
  tc__rpc__query_result__init(result);
  tc_batch_clear(&self->batch);
  tc_arena_reset(self->ctx, &self->texts);
  return !self->is_done;
}
