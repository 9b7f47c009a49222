#include "engine/rpc/pipe.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/rpc/batch.h"
#include "engine/rpc/metrics.h"
#include "engine/rpc/query.h"
#include "job/findings.h"
#include "wire/cold.h"
#include "wire/encode.h"

enum { API_VERSION = 14, FRAME_TAG = TC_FIELD_STREAM_MESSAGE << 3 | TC_WIRE_BYTES };

// A Perfetto UI page appends slices of this size, and reads the next only once it has the answer. So a full slice is
// answered as soon as its start has been read. A failure in its rest goes with the next answer.
enum { PAGE_SLICE_BYTES = 32 << 20, STEPS_BEFORE_EARLY_ANSWER = 4 };

#define METHOD(name) TC__RPC__METHOD__##name

// A whole frame with a fatal_error, which needs no memory to send.
static const char OUT_OF_MEMORY[] =
    "\x0a\x32\x2a\x30"
    "Cannot enlarge memory: the engine has none spare";
_Static_assert(sizeof OUT_OF_MEMORY - 1 == 2 + 0x32, "the lengths in the frame are those of its text");

struct tc_pipe {
  tc_ctx *ctx;
  tc_engine *engine;
  tc_buf input;
  size_t input_read;
  tc_buf output;
  // Holds the request that is being answered, and the texts of its response.
  tc_arena arena;
  int64_t last_request_seq;
  int64_t next_response_seq;
  // The method whose answer is not complete, or 0.
  int32_t method;
  bool wants_report;
  // For an append that is answered early: how many steps are left until then, and whether it goes on after that.
  uint32_t steps_before_answer;
  bool is_still_loading;
  tc_query *query;
  bool is_dead;
};

tc_pipe *tc_pipe_create(tc_engine *engine) {
  tc_ctx *ctx = tc_ctx_create(tc_engine_host(engine));
  tc_pipe *self = ctx ? TC_NEW(ctx, tc_pipe) : NULL;
  if (self) *self = (tc_pipe){.ctx = ctx, .engine = engine, .input = tc_buf_make(ctx), .output = tc_buf_make(ctx)};
  if (ctx && !self) tc_ctx_destroy(ctx);
  return self;
}

static void end_query(tc_pipe *self) {
  if (self->query) tc_query_destroy(self->query);
  self->query = NULL;
}

void tc_pipe_destroy(tc_pipe *self) {
  end_query(self);
  tc_ctx_destroy(self->ctx);
}

uint8_t *tc_pipe_room(tc_pipe *self, size_t size) {
  if (self->input_read) tc_buf_drop_first(&self->input, self->input_read);
  self->input_read = 0;
  return self->is_dead ? NULL : tc_buf_reserve(&self->input, size);
}

void tc_pipe_feed(tc_pipe *self, size_t size) { self->input.size += size; }

tc_str tc_pipe_output(const tc_pipe *self) {
  return tc_failed(self->ctx) ? tc_str_of(OUT_OF_MEMORY) : tc_buf_view(&self->output);
}

static tc_pipe_state send_message(tc_pipe *self, const Tc__Rpc__Message *message) {
  self->output.size = 0;
  tc_nested frame = tc_put_open(&self->output, TC_FIELD_STREAM_MESSAGE);
  tc_cold_pack(&self->output, &message->base);
  tc_put_close(&self->output, frame);
  self->method = 0;
  return TC_PIPE_OUTPUT;
}

static tc_pipe_state send_fatal_error(tc_pipe *self, const char *error) {
  Tc__Rpc__Message message = TC__RPC__MESSAGE__INIT;
  message.fatal_error = (char *)error;
  return send_message(self, &message);
}

static tc_pipe_state break_stream(tc_pipe *self) {
  self->is_dead = true;
  return send_fatal_error(self, "RPC framing error");
}

static tc_pipe_state run_out_of_memory(tc_pipe *self) {
  tc_fail(self->ctx, TC_NO_MEMORY, "out of memory");
  return TC_PIPE_OUTPUT;
}

static Tc__Rpc__Message start_response(tc_pipe *self) {
  Tc__Rpc__Message response = TC__RPC__MESSAGE__INIT;
  response.has_seq = response.has_response = true;
  response.seq = self->next_response_seq++;
  response.response = self->method;
  return response;
}

// NULL stays NULL.
static char *valid_text(tc_pipe *self, const char *text) {
  return text ? tc_valid_text(self->ctx, &self->arena, tc_str_of(text)) : NULL;
}

// NULL when out of memory.
static char *report_text(tc_pipe *self) {
  cJSON *report = cJSON_CreateObject();
  tc_report_findings(tc_engine_tables(self->engine)->ctx, report);
  char *printed = cJSON_PrintUnformatted(report);
  char *text = valid_text(self, printed);
  cJSON_free(printed);
  cJSON_Delete(report);
  return text;
}

static tc_pipe_state send_load_result(tc_pipe *self, const char *error) {
  Tc__Rpc__Message response = start_response(self);
  Tc__Rpc__AppendResult appended = TC__RPC__APPEND_RESULT__INIT;
  Tc__Rpc__FinalizeResult finalized = TC__RPC__FINALIZE_RESULT__INIT;
  appended.error = finalized.error = valid_text(self, error);
  if (self->wants_report && !error && tc_engine_tables(self->engine)) finalized.report = report_text(self);
  appended.has_total_bytes_parsed = true;
  appended.total_bytes_parsed = (int64_t)tc_engine_appended_bytes(self->engine);
  if (self->method == METHOD(APPEND_TRACE_DATA)) response.append_result = &appended;
  if (self->method == METHOD(FINALIZE_TRACE_DATA)) response.finalize_data_result = &finalized;
  return send_message(self, &response);
}

static tc_pipe_state send_status(tc_pipe *self) {
  Tc__Rpc__Message response = start_response(self);
  Tc__Rpc__Status status = TC__RPC__STATUS__INIT;
  status.loaded_trace_name = valid_text(self, tc_engine_trace_name(self->engine));
  status.human_readable_version = "traceconv-wasm " TC_VERSION " (SQLite " SQLITE_VERSION ")";
  status.version_code = "v" TC_VERSION;
  status.has_api_version = true;
  status.api_version = API_VERSION;
  response.status = &status;
  return send_message(self, &response);
}

static tc_pipe_state send_metrics(tc_pipe *self, const Tc__Rpc__MetricArgs *args) {
  Tc__Rpc__Message response = start_response(self);
  Tc__Rpc__MetricResult result = TC__RPC__METRIC_RESULT__INIT;
  tc_ctx *scratch = tc_ctx_create(tc_engine_host(self->engine));
  if (scratch) tc_metrics_compute(scratch, tc_engine_tables(self->engine), args, &result);
  if (!scratch || tc_failed(scratch)) {
    tc__rpc__metric_result__init(&result);
    result.error = "The metrics need more memory than the engine can get";
  }
  response.metric_result = &result;
  send_message(self, &response);
  if (scratch) tc_ctx_destroy(scratch);
  return TC_PIPE_OUTPUT;
}

static tc_pipe_state send_no_result(tc_pipe *self, bool is_invalid) {
  Tc__Rpc__Message response = start_response(self);
  response.has_invalid_request = is_invalid;
  response.invalid_request = self->method;
  return send_message(self, &response);
}

static tc_pipe_state start_method(tc_pipe *self, const Tc__Rpc__Message *request) {
  const Tc__Rpc__ResetArgs *reset = request->reset_trace_processor_args;
  self->wants_report = request->has_wants_report;
  self->steps_before_answer = 0;
  switch (self->method = request->request) {
    case METHOD(APPEND_TRACE_DATA):
      if (!request->has_append_trace_data) return send_load_result(self, "The request has no append_trace_data");
      tc_engine_append(self->engine, tc_cold_bytes(request->append_trace_data));
      if (request->append_trace_data.len == PAGE_SLICE_BYTES) self->steps_before_answer = STEPS_BEFORE_EARLY_ANSWER;
      return TC_PIPE_BUSY;
    case METHOD(FINALIZE_TRACE_DATA):
      // The tables can use the room that a page's slices took.
      tc_arena_free(self->ctx, &self->arena);
      tc_buf_shrink(&self->input);
      tc_engine_finalize(self->engine);
      return TC_PIPE_BUSY;
    case METHOD(QUERY_STREAMING): {
      tc_database *db = tc_engine_database(self->engine);
      self->query = db ? tc_query_create(db, request->query_args) : NULL;
      return self->query ? TC_PIPE_BUSY : run_out_of_memory(self);
    }
    case METHOD(COMPUTE_METRIC): return send_metrics(self, request->compute_metric_args);
    case METHOD(GET_STATUS): return send_status(self);
    case METHOD(RESTORE_INITIAL_TABLES): tc_engine_restore_tables(self->engine); return send_no_result(self, false);
    case METHOD(RESET_TRACE_PROCESSOR):
      tc_engine_reset(self->engine, reset ? reset->trace_name : NULL, !reset || reset->ingest_ftrace_in_raw_table);
      return send_no_result(self, false);
    default: return send_no_result(self, true);
  }
}

static tc_pipe_state continue_loading(tc_pipe *self) {
  self->is_still_loading = tc_engine_work(self->engine);
  bool is_answer_due = !self->is_still_loading || (self->steps_before_answer && !--self->steps_before_answer);
  return self->method && is_answer_due ? send_load_result(self, tc_engine_load_error(self->engine)) : TC_PIPE_BUSY;
}

static tc_pipe_state continue_method(tc_pipe *self) {
  if (!self->query) return continue_loading(self);
  Tc__Rpc__Message envelope = start_response(self);
  if (!tc_query_next(self->query, &envelope, &self->output)) {
    end_query(self);
    self->method = 0;
  }
  return TC_PIPE_OUTPUT;
}

static tc_pipe_state take_request(tc_pipe *self, tc_str bytes) {
  tc_arena_reset(self->ctx, &self->arena);
  const Tc__Rpc__Message *request = tc_cold_unpack(self->ctx, &self->arena, &tc__rpc__message__descriptor, bytes);
  if (!request) return break_stream(self);
  int64_t expected = tc_wrapping_add(self->last_request_seq, 1);
  if (request->seq != expected && request->seq != 0 && self->last_request_seq != 0) {
    char error[128];
    snprintf(error, sizeof error, "RPC request out of order. Expected %" PRId64 ", got %" PRId64 " (ERR:rpc_seq)",
             expected, request->seq);
    return send_fatal_error(self, error);
  }
  self->last_request_seq = request->seq;
  return start_method(self, request);
}

static tc_pipe_state read_frame(tc_pipe *self) {
  tc_cursor cursor = tc_cursor_over(tc_str_skip(tc_buf_view(&self->input), self->input_read));
  if (tc_cursor_is_done(&cursor)) return TC_PIPE_IDLE;
  if (*cursor.at++ != FRAME_TAG) return break_stream(self);
  uint64_t size;
  if (!tc_cursor_varint(&cursor, &size)) {
    return tc_cursor_left(&cursor) < TC_MAX_VARINT_BYTES ? TC_PIPE_IDLE : break_stream(self);
  }
  if (size > TC_MAX_REQUEST_BYTES) return break_stream(self);
  if (size > tc_cursor_left(&cursor)) return TC_PIPE_IDLE;
  self->input_read = (size_t)(cursor.at - self->input.data) + (size_t)size;
  return take_request(self, (tc_str){cursor.at, (size_t)size});
}

tc_pipe_state tc_pipe_step(tc_pipe *self) {
  if (self->is_dead) return TC_PIPE_IDLE;
  tc_pipe_state state = TC_PIPE_OUTPUT;
  if (!tc_failed(self->ctx)) state = self->method || self->is_still_loading ? continue_method(self) : read_frame(self);
  if (!tc_failed(self->ctx)) return state;
  end_query(self);
  self->is_dead = true;
  return TC_PIPE_OUTPUT;
}
