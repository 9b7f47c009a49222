#include "output/firefox/document.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/json_text.h"
#include "base/numbers.h"

void tc_firefox_document_init(tc_firefox_document *self, const tc_trace *trace) {
  *self = (tc_firefox_document){
      trace->ctx, trace, {tc_store_create(trace->spool), TC_FIREFOX_SECTIONS}, .text = tc_buf_make(trace->ctx)};
  if (!self->columns.store) return;
  self->string_column =
      tc_columns_make(&self->columns, TC_FIREFOX_SHARED, TC_STR(",\n\"shared\":{\"stringArray\":[\"\""));
  tc_columns_make(&self->columns, TC_FIREFOX_SHARED, TC_STR("]"));
}

uint32_t tc_firefox_string(tc_firefox_document *self, tc_str text) {
  uint32_t count = self->strings.strings.count, id = tc_pool_add(self->ctx, &self->strings, text);
  if (id <= count) return id;
  // A row may be half made.
  size_t start = self->text.size;
  TC_BUF_PUT(&self->text, ",\n");
  tc_json_put_string(&self->text, text);
  tc_columns_append(&self->columns, self->string_column, tc_str_skip(tc_buf_view(&self->text), start));
  self->text.size = start;
  return id;
}

void tc_firefox_put(tc_firefox_document *self, const char *format, ...) {
  char text[TC_MAX_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  tc_buf_put(&self->text, tc_str_of(text));
}

void tc_firefox_put_time(tc_firefox_document *self, int64_t ts_ns) {
  enum { NS_PER_MS = 1000000, NS_PER_US = 1000 };
  self->end_ns = TC_MAX(self->end_ns, ts_ns);
  uint8_t *at = tc_buf_reserve(&self->text, (size_t)2 * TC_NUMBER_ROOM);
  if (!at) return;
  if (ts_ns < self->start_ns) *at++ = '-';
  uint64_t ns = (uint64_t)TC_MAX(ts_ns, self->start_ns) - (uint64_t)TC_MIN(ts_ns, self->start_ns);
  at = tc_print_uint(at, ns / NS_PER_MS);
  if (ns % NS_PER_MS) {
    *at++ = '.';
    at = tc_print_padded(tc_print_padded(at, ns % NS_PER_MS / NS_PER_US), ns % NS_PER_US);
    while (at[-1] == '0') at--;
  }
  tc_buf_commit(&self->text, at);
}

tc_str tc_firefox_take_text(tc_firefox_document *self) {
  tc_str text = tc_buf_view(&self->text);
  self->text.size = 0;
  return text;
}
