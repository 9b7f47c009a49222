#include "wire/cursor.h"

__attribute__((noinline)) bool tc_cursor_next_cold(tc_cursor *cursor, tc_field *field) {
  return tc_cursor_next(cursor, field);
}

__attribute__((noinline)) tc_field tc_find_field(tc_str message, uint32_t number) {
  tc_field found = {0};
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == number) found = field;
  }
  return found;
}
