#include "engine/rpc/batch.h"

#include "base/json_text.h"
#include "rpc.pb-c.h"
#include "wire/encode.h"

enum { BATCH_CELLS = 50000, BATCH_BYTES = 128 << 10 };
// A message must stay under 256 MiB. This leaves room for the rest of it.
enum { MAX_CELL_BYTES = 250 << 20 };

enum { FIELD_CELLS = 1, FIELD_VARINTS, FIELD_DOUBLES, FIELD_BLOBS, FIELD_STRINGS, FIELD_IS_LAST, FIELD_PADDING };
#define CELL(type) TC__RPC__QUERY_RESULT__CELLS_BATCH__CELL_TYPE__CELL_##type

tc_batch tc_batch_make(tc_ctx *ctx, bool keeps_text_whole) {
  tc_buf empty = tc_buf_make(ctx);
  return (tc_batch){empty, empty, empty, empty, empty, keeps_text_whole};
}

void tc_batch_clear(tc_batch *batch) {
  batch->types.size = batch->varints.size = batch->doubles.size = batch->strings.size = batch->blobs.size = 0;
}

static size_t cell_bytes(const tc_batch *batch) {
  return batch->varints.size + batch->doubles.size + batch->strings.size + batch->blobs.size;
}

bool tc_batch_is_full(const tc_batch *batch, int column_count) {
  return batch->types.size + (size_t)column_count > BATCH_CELLS || cell_bytes(batch) >= BATCH_BYTES;
}

// Ends it with a NUL.
static void put_valid_text(tc_buf *out, tc_str rest) {
  while (rest.size) {
    size_t valid = 0;
    for (size_t length = 1; valid < rest.size && length; valid += length) {
      length = rest.data[valid] < 0x80 ? 1 : tc_utf8_length(tc_str_skip(rest, valid));
    }
    tc_buf_put(out, tc_str_first(rest, valid));
    if (valid < rest.size) TC_BUF_PUT(out, "\xef\xbf\xbd");
    rest = tc_str_skip(rest, valid + 1);
  }
  tc_buf_put_byte(out, 0);
}

char *tc_valid_text(tc_ctx *ctx, tc_arena *arena, tc_str text) {
  tc_buf valid = tc_buf_make(ctx);
  put_valid_text(&valid, tc_str_split(&text, 0));
  tc_str copy = tc_arena_copy(ctx, arena, tc_buf_view(&valid));
  tc_buf_free(&valid);
  return tc_failed(ctx) ? "" : (char *)copy.data;
}

// A NUL follows `text`.
static void add_text(tc_batch *batch, tc_str text) {
  size_t start = batch->strings.size;
  tc_str before_nul = tc_str_of((const char *)text.data);
  if (before_nul.size == text.size || !batch->keeps_text_whole) {
    tc_buf_put_byte(&batch->types, CELL(STRING));
    put_valid_text(&batch->strings, before_nul);
    return;
  }
  // The end of the strings serves as scratch space.
  put_valid_text(&batch->strings, text);
  tc_buf_put_byte(&batch->types, CELL(TEXT_IN_BLOB));
  tc_put_bytes_field(&batch->blobs, FIELD_BLOBS, tc_str_skip(tc_buf_view(&batch->strings), start));
  batch->strings.size = start;
}

static int add_cell(tc_batch *batch, sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) {
    tc_buf_put_byte(&batch->types, CELL(NULL));
  } else if (type == SQLITE_INTEGER) {
    tc_buf_put_byte(&batch->types, CELL(VARINT));
    tc_put_varint(&batch->varints, (uint64_t)sqlite3_value_int64(value));
  } else if (type == SQLITE_FLOAT) {
    double real = sqlite3_value_double(value);
    tc_buf_put_byte(&batch->types, CELL(FLOAT64));
    tc_buf_put_fixed(&batch->doubles, &real, sizeof real);
  } else {
    size_t size = (size_t)sqlite3_value_bytes(value);
    if (size + cell_bytes(batch) > MAX_CELL_BYTES) return SQLITE_TOOBIG;
    const void *data = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    if (!data && (size || type == SQLITE_TEXT)) return SQLITE_NOMEM;
    if (type == SQLITE_TEXT) {
      add_text(batch, (tc_str){data, size});
    } else {
      tc_buf_put_byte(&batch->types, CELL(BLOB));
      tc_put_bytes_field(&batch->blobs, FIELD_BLOBS, (tc_str){data, size});
    }
    if (cell_bytes(batch) > MAX_CELL_BYTES) return SQLITE_TOOBIG;
  }
  return SQLITE_OK;
}

int tc_batch_add_row(tc_batch *batch, sqlite3_stmt *statement) {
  const size_t sizes[] = {batch->types.size, batch->varints.size, batch->doubles.size, batch->strings.size,
                          batch->blobs.size};
  int status = SQLITE_OK;
  for (int column = 0, count = sqlite3_column_count(statement); column < count && status == SQLITE_OK; column++) {
    status = add_cell(batch, sqlite3_column_value(statement, column));
  }
  if (tc_failed(batch->types.ctx)) status = SQLITE_NOMEM;
  if (status == SQLITE_OK) return status;
  tc_buf *lists[] = {&batch->types, &batch->varints, &batch->doubles, &batch->strings, &batch->blobs};
  for (size_t list = 0; list < TC_COUNT_OF(lists); list++) lists[list]->size = sizes[list];
  return status;
}

static void put_list(tc_buf *frame, uint32_t field, const tc_buf *list) {
  if (list->size) tc_put_bytes_field(frame, field, tc_buf_view(list));
}

static void align_doubles(const tc_batch *batch, tc_buf *frame) {
  size_t header_bytes = 1 + tc_varint_size(batch->doubles.size);
  size_t padding = (0 - (frame->size + header_bytes)) % sizeof(double);
  if (!padding) return;
  // The field takes at least a tag and a byte.
  if (padding == 1) padding += sizeof(double);
  tc_put_tag(frame, FIELD_PADDING, TC_WIRE_VARINT);
  for (; padding > 2; padding--) tc_buf_put_byte(frame, 0x80);
  tc_buf_put_byte(frame, 0);
}

void tc_batch_write(const tc_batch *batch, bool is_last, tc_buf *frame) {
  put_list(frame, FIELD_CELLS, &batch->types);
  put_list(frame, FIELD_VARINTS, &batch->varints);
  if (batch->doubles.size) align_doubles(batch, frame);
  put_list(frame, FIELD_DOUBLES, &batch->doubles);
  tc_buf_put(frame, tc_buf_view(&batch->blobs));
  put_list(frame, FIELD_STRINGS, &batch->strings);
  if (is_last) tc_put_varint_field(frame, FIELD_IS_LAST, 1);
}
