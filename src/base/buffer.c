#include "base/buffer.h"

#include "base/numbers.h"

void tc_buf_free(tc_buf *buf) {
  tc_free(buf->ctx, buf->data);
  *buf = tc_buf_make(buf->ctx);
}

void tc_buf_shrink(tc_buf *buf) {
  uint8_t *data = buf->size < buf->capacity ? tc_resize(buf->ctx, buf->data, buf->size + 1, 1) : NULL;
  if (data) *buf = (tc_buf){.ctx = buf->ctx, .data = data, .size = buf->size, .capacity = buf->size + 1};
}

uint8_t *tc_buf_grow(tc_buf *buf, size_t extra) {
  size_t needed = extra < SIZE_MAX / 2 ? buf->size + extra + 1 : SIZE_MAX;
  size_t ample = buf->capacity + buf->capacity / 2 + 64;
  size_t capacity = TC_MAX(needed, ample);
  uint8_t *data = tc_resize(buf->ctx, buf->data, capacity, 1);
  if (!data) return NULL;
  buf->data = data;
  buf->capacity = capacity;
  return data + buf->size;
}

void tc_buf_put(tc_buf *buf, tc_str text) {
  uint8_t *at = tc_buf_reserve(buf, text.size);
  if (at) tc_buf_commit(buf, tc_copy(at, text.data, text.size));
}

void tc_buf_put_uint(tc_buf *buf, uint64_t value) {
  uint8_t *at = tc_buf_reserve(buf, TC_NUMBER_ROOM);
  if (at) tc_buf_commit(buf, tc_print_uint(at, value));
}

void tc_buf_put_int(tc_buf *buf, int64_t value) {
  uint8_t *at = tc_buf_reserve(buf, TC_NUMBER_ROOM);
  if (at) tc_buf_commit(buf, tc_print_int(at, value));
}

void tc_buf_put_hex(tc_buf *buf, uint64_t value) {
  uint8_t *at = tc_buf_reserve(buf, TC_NUMBER_ROOM);
  if (at) tc_buf_commit(buf, tc_print_hex(at, value, 1));
}

void tc_buf_drop_first(tc_buf *buf, size_t count) {
  if (!count) return;
  buf->size -= count;
  memmove(buf->data, buf->data + count, buf->size);
}

const char *tc_buf_c_string(tc_buf *buf) {
  uint8_t *end = tc_buf_reserve(buf, 1);
  if (!end) return "";
  *end = 0;
  return (const char *)buf->data;
}
