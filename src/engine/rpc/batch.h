// Gathers rows of a query, and writes them as a CellsBatch. By hand, since protobuf-c cannot align the doubles.
#pragma once

#include <sqlite3.h>

#include "base/arena.h"
#include "base/buffer.h"

typedef struct {
  tc_buf types;
  tc_buf varints;
  tc_buf doubles;
  tc_buf strings;
  // Whole fields.
  tc_buf blobs;
  // Whether text that holds a NUL goes among the blobs, whole. If not, it is cut there.
  bool keeps_text_whole;
} tc_batch;

tc_batch tc_batch_make(tc_ctx *ctx, bool keeps_text_whole);
void tc_batch_clear(tc_batch *batch);
bool tc_batch_is_full(const tc_batch *batch, int column_count);

// Adds the statement's current row, or nothing. Returns SQLITE_OK, SQLITE_TOOBIG or SQLITE_NOMEM.
int tc_batch_add_row(tc_batch *batch, sqlite3_stmt *statement);

// Writes the message's fields. Its doubles come to lie a multiple of 8 bytes from the start of `frame`.
void tc_batch_write(const tc_batch *batch, bool is_last, tc_buf *frame);

// A client may refuse a whole message for one string that is not UTF-8. This gives a copy of `text` up to its first
// NUL, with U+FFFD for each such byte.
char *tc_valid_text(tc_ctx *ctx, tc_arena *arena, tc_str text);
