#include "output/firefox/columns.h"

#include "base/numbers.h"
#include "base/words.h"

// A flush visits every column, so it waits longer where there are many.
enum { FLUSH_BYTES = 2 << 20, FLUSH_BYTES_PER_COLUMN = 16, PIECE_BYTES = 256 << 10 };

// The store sorts by time, and so a column's place in the file stands for that.
static void flush(tc_columns *self) {
  for (uint32_t section = 0; section < self->section_count; section++) {
    for (uint32_t index = 0; index < self->all.count; index++) {
      tc_column_text *column = &self->all.items[index];
      if (column->section != section) continue;
      for (tc_str rest = tc_buf_view(&column->text); rest.size; rest = tc_str_skip(rest, PIECE_BYTES)) {
        tc_store_add(self->store, (int64_t)section << 32 | index, 0, tc_str_first(rest, PIECE_BYTES));
      }
      tc_buf_free(&column->text);
    }
  }
  self->waiting_bytes = 0;
}

void tc_columns_append(tc_columns *self, uint32_t column, tc_str text) {
  if (tc_failed(self->store->ctx)) return;
  tc_buf_put(&self->all.items[column].text, text);
  self->waiting_bytes += text.size;
  if (self->waiting_bytes > FLUSH_BYTES + (size_t)self->all.count * FLUSH_BYTES_PER_COLUMN) flush(self);
}

uint32_t tc_columns_make(tc_columns *self, uint32_t section, tc_str text) {
  tc_ctx *ctx = self->store->ctx;
  uint32_t column = self->all.count;
  TC_VEC_PUSH(ctx, &self->all, (tc_column_text){section, tc_buf_make(ctx)});
  tc_columns_append(self, column, text);
  return column;
}

tc_column_table tc_columns_open_table(tc_columns *self, uint32_t section, tc_str before, const char *names) {
  tc_column_table table = {self->all.count};
  for (tc_str rest = tc_str_of(names); rest.size; table.width++) {
    uint32_t column = tc_columns_make(self, section, table.width ? TC_STR("]") : before);
    tc_columns_append(self, column, table.width ? TC_STR(",\n\"") : TC_STR("{\""));
    tc_columns_append(self, column, tc_take_word(&rest));
    tc_columns_append(self, column, TC_STR("\":["));
  }
  tc_columns_make(self, section, TC_STR("],\"length\":"));
  return table;
}

uint32_t tc_columns_add_row(tc_columns *self, tc_column_table *table, tc_str cells) {
  for (uint32_t column = table->first_column; column < table->first_column + table->width; column++) {
    if (table->length) tc_columns_append(self, column, TC_STR(","));
    tc_columns_append(self, column, tc_str_split(&cells, '\t'));
  }
  return table->length++;
}

void tc_columns_close_table(tc_columns *self, const tc_column_table *table, const char *more_members, tc_str after) {
  uint32_t last = table->first_column + table->width;
  uint8_t length[TC_NUMBER_ROOM];
  tc_columns_append(self, last, tc_str_between(length, tc_print_uint(length, table->length)));
  tc_columns_append(self, last, tc_str_of(more_members));
  tc_columns_append(self, last, TC_STR("}"));
  tc_columns_append(self, last, after);
}

bool tc_columns_copy(tc_columns *self, uint32_t index, tc_buf *out) {
  if (!index) {
    flush(self);
    tc_store_rewind(self->store);
  }
  tc_record record;
  if (tc_failed(out->ctx) || !tc_store_next(self->store, &record)) return false;
  tc_buf_put(out, record.bytes);
  return true;
}
