#include "engine/tables/arg_list.h"

#include <stdlib.h>

void tc_arg_list_free(tc_arg_list *list) {
  TC_VEC_FREE(list->text.ctx, &list->args);
  tc_buf_free(&list->text);
}

static tc_arg_text keep(tc_arg_list *list, tc_str text) {
  tc_arg_text kept = {(uint32_t)list->text.size, (uint32_t)text.size};
  tc_buf_put(&list->text, text);
  return kept;
}

void tc_arg_list_add(tc_arg_list *list, tc_str key, tc_str flat_key, tc_arg value, tc_str string) {
  list->is_too_big |= list->text.size + key.size + string.size > TC_MAX_ARG_LIST_BYTES;
  if (list->is_too_big) return;
  value.key = keep(list, key);
  value.flat_key = flat_key.size == key.size ? value.key : keep(list, flat_key);
  value.string = keep(list, string);
  TC_VEC_PUSH(list->text.ctx, &list->args, value);
}

// The text is our own printer's, so it is well-formed, has no white space, and nests within that printer's limits.
typedef struct {
  tc_arg_list *list;
  const char *at;
  tc_buf key, flat_key, string;
} reader;

static bool take(reader *self, char wanted) {
  if (*self->at != wanted) return false;
  self->at++;
  return true;
}

// The printer uses \u only for control characters.
static uint8_t read_escape(reader *self) {
  static const char LETTERS[] = "bfnrt", CONTROLS[] = "\b\f\n\r\t";
  if (take(self, 'u')) {
    char digits[5] = {0};
    memcpy(digits, self->at, 4);
    self->at += 4;
    return (uint8_t)strtoul(digits, NULL, 16);
  }
  const char *letter = strchr(LETTERS, *self->at++);
  return (uint8_t)(letter ? CONTROLS[letter - LETTERS] : self->at[-1]);
}

static void read_string(reader *self) {
  self->string.size = 0;
  take(self, '"');
  while (*self->at && !take(self, '"')) {
    const char *start = self->at;
    while (*self->at && *self->at != '"' && *self->at != '\\') self->at++;
    tc_buf_put(&self->string, (tc_str){(const uint8_t *)start, (size_t)(self->at - start)});
    if (take(self, '\\')) tc_buf_put_byte(&self->string, read_escape(self));
  }
}

static tc_arg read_word(reader *self) {
  const char *word = self->at;
  while (*self->at && *self->at != ',' && *self->at != '}' && *self->at != ']') self->at++;
  int64_t integer;
  switch (*word) {
    case 'n': return (tc_arg){TC_ARG_NULL};
    case 't':
    case 'f': return (tc_arg){TC_ARG_BOOL, .integer = *word == 't'};
    case 'u': return (tc_arg){TC_ARG_UINT, .integer = (int64_t)strtoull(word + 1, NULL, 10)};
    case 'p': return (tc_arg){TC_ARG_POINTER, .integer = (int64_t)strtoull(word + 1, NULL, 16)};
    case 'r': return (tc_arg){TC_ARG_REAL, .real = strtod(word + 1, NULL)};
    default:
      if (tc_str_to_int((tc_str){(const uint8_t *)word, (size_t)(self->at - word)}, &integer)) {
        return (tc_arg){TC_ARG_INT, .integer = integer};
      }
      return (tc_arg){TC_ARG_REAL, .real = strtod(word, NULL)};
  }
}

static void add_leaf(reader *self, tc_arg value, tc_str string) {
  tc_arg_list_add(self->list, tc_buf_view(&self->key), tc_buf_view(&self->flat_key), value, string);
}

static void extend_path(tc_buf *path, tc_str name) {
  if (path->size) tc_buf_put_byte(path, '.');
  tc_buf_put(path, name);
}

static void read_value(reader *self);

static void read_members(reader *self, bool is_array) {
  size_t key_size = self->key.size, flat_key_size = self->flat_key.size;
  uint64_t index = 0;
  do {
    if (is_array) {
      tc_buf_put_byte(&self->key, '[');
      tc_buf_put_uint(&self->key, index++);
      tc_buf_put_byte(&self->key, ']');
    } else {
      read_string(self);
      take(self, ':');
      extend_path(&self->key, tc_buf_view(&self->string));
      extend_path(&self->flat_key, tc_buf_view(&self->string));
    }
    read_value(self);
    self->key.size = key_size;
    self->flat_key.size = flat_key_size;
  } while (take(self, ','));
  take(self, is_array ? ']' : '}');
}

static void read_value(reader *self) {
  bool is_array = take(self, '[');
  if (is_array || take(self, '{')) {
    if (take(self, is_array ? ']' : '}')) {
      add_leaf(self, (tc_arg){TC_ARG_JSON}, is_array ? TC_STR("[]") : TC_STR("{}"));
    } else {
      read_members(self, is_array);
    }
  } else if (*self->at == '"') {
    read_string(self);
    add_leaf(self, (tc_arg){TC_ARG_STRING}, tc_buf_view(&self->string));
  } else {
    add_leaf(self, read_word(self), TC_STR(""));
  }
}

void tc_arg_list_add_tree(tc_arg_list *list, tc_str prefix, tc_str object) {
  tc_buf empty = tc_buf_make(list->text.ctx);
  reader self = {list, (const char *)object.data, empty, empty, empty};
  tc_buf_put(&self.key, prefix);
  tc_buf_put(&self.flat_key, prefix);
  if (take(&self, '{') && !take(&self, '}')) read_members(&self, false);
  tc_buf_free(&self.key);
  tc_buf_free(&self.flat_key);
  tc_buf_free(&self.string);
}
