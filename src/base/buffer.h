// A growing run of bytes. When memory runs out the context records it and writes are skipped, so a writer need only
// check the context when it has finished.
#pragma once

#include "base/context.h"

typedef struct {
  tc_ctx *ctx;
  uint8_t *data;
  size_t size;
  size_t capacity;
} tc_buf;

static inline tc_buf tc_buf_make(tc_ctx *ctx) { return (tc_buf){.ctx = ctx}; }
static inline tc_str tc_buf_view(const tc_buf *buf) { return (tc_str){buf->data, buf->size}; }
void tc_buf_free(tc_buf *buf);
// Gives back the room that it does not use.
void tc_buf_shrink(tc_buf *buf);
TC_MUST_CHECK uint8_t *tc_buf_grow(tc_buf *buf, size_t extra);

// Returns room for `extra` more bytes, or NULL. Write there, then pass the end to tc_buf_commit.
TC_MUST_CHECK TC_INLINE uint8_t *tc_buf_reserve(tc_buf *buf, size_t extra) {
  return TC_LIKELY(extra < buf->capacity - buf->size) ? buf->data + buf->size : tc_buf_grow(buf, extra);
}

TC_INLINE void tc_buf_commit(tc_buf *buf, const uint8_t *end) { buf->size = (size_t)(end - buf->data); }

TC_INLINE void tc_buf_put_byte(tc_buf *buf, uint8_t byte) {
  uint8_t *at = tc_buf_reserve(buf, 1);
  if (!at) return;
  *at = byte;
  buf->size++;
}

// For sizes that the compiler knows.
TC_INLINE void tc_buf_put_fixed(tc_buf *buf, const void *data, size_t size) {
  uint8_t *at = tc_buf_reserve(buf, size);
  if (!at) return;
  memcpy(at, data, size);
  buf->size += size;
}

#define TC_BUF_PUT(buf, literal) tc_buf_put_fixed(buf, "" literal, sizeof(literal) - 1)

// `text` must not lie inside `buf`.
void tc_buf_put(tc_buf *buf, tc_str text);
void tc_buf_put_uint(tc_buf *buf, uint64_t value);
void tc_buf_put_int(tc_buf *buf, int64_t value);
// Lower case, without 0x.
void tc_buf_put_hex(tc_buf *buf, uint64_t value);
void tc_buf_drop_first(tc_buf *buf, size_t count);
// The contents with a NUL after them, or "" when out of memory.
const char *tc_buf_c_string(tc_buf *buf);
