// JSON whose tables are objects of arrays, one for each column, written a row at a time. The text of each column waits
// in a store, and so may spill. The file is all columns in turn: by section, and in a section in the order of making.
// Call order: make columns and fill them, in any order; then copy.
#pragma once

#include "timeline/store/store.h"

typedef struct {
  uint32_t section;
  tc_buf text;
} tc_column_text;

// Set the first two and zero the rest.
typedef struct {
  tc_store *store;
  uint32_t section_count;
  TC_VEC(tc_column_text) all;
  size_t waiting_bytes;
} tc_columns;

typedef struct {
  uint32_t first_column;
  uint32_t width;
  uint32_t length;
} tc_column_table;

// Makes a column that starts with `text`, and returns its number.
uint32_t tc_columns_make(tc_columns *columns, uint32_t section, tc_str text);
void tc_columns_append(tc_columns *columns, uint32_t column, tc_str text);

// `before` is the text that precedes the table's object, and `names` have a space between them.
tc_column_table tc_columns_open_table(tc_columns *columns, uint32_t section, tc_str before, const char *names);
// `cells` are JSON values with a tab between them, which JSON itself need never have. Returns the row's index.
uint32_t tc_columns_add_row(tc_columns *columns, tc_column_table *table, tc_str cells);
// Ends the object with its length and `more_members`, and puts `after` behind it.
void tc_columns_close_table(tc_columns *columns, const tc_column_table *table, const char *more_members, tc_str after);

// Appends piece number `index` of the file. Returns whether there may be more.
bool tc_columns_copy(tc_columns *columns, uint32_t index, tc_buf *out);
