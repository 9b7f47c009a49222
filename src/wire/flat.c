#include "wire/flat.h"

bool tc_read_flat(tc_str message, tc_field *fields, size_t count) {
  tc_zero(fields, count * sizeof *fields);
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number < count) fields[field.number] = field;
  }
  return tc_cursor_is_done(&cursor);
}
