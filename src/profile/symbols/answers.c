#include "profile/symbols/answers.h"

#include "profile/symbols/debug_info/answer.h"
#include "profile/symbols/demangle.h"

enum { BYTES_PER_STEP = 128 << 10 };

// As the reference writes a file that is not known.
static tc_str or_unknown(tc_str text) { return text.size ? text : TC_STR("??"); }

// ---- llvm-symbolizer

static void read_llvm_line(tc_answer *self, tc_str line, tc_buf *scratch) {
  cJSON *parsed = cJSON_ParseWithLength((const char *)line.data, line.size);
  const cJSON *functions = cJSON_GetObjectItemCaseSensitive(parsed, "Symbol");
  if (cJSON_IsArray(functions)) {
    for (const cJSON *function = functions->child; function; function = function->next) {
      // It takes Rust's legacy names for C++, and leaves their escapes.
      tc_str name = tc_demangle(scratch, tc_str_of(tc_text_member(function, "FunctionName")));
      tc_symbol_lines_push(self->symbols, name, or_unknown(tc_str_of(tc_text_member(function, "FileName"))),
                           (uint32_t)tc_number_member(function, "Line"));
    }
    tc_symbol_lines_end_address(self->symbols, self->module, self->lookups[self->answered++].rel_pc);
  } else {
    const char *reason = tc_text_member(cJSON_GetObjectItemCaseSensitive(parsed, "Error"), "Message");
    self->problem =
        tc_catalog_intern(self->symbols->catalog, tc_str_of(*reason ? reason : "its output makes no sense"));
  }
  cJSON_Delete(parsed);
}

bool tc_answer_read_llvm(tc_answer *self) {
  tc_ctx *ctx = self->symbols->catalog->ctx;
  tc_buf scratch = tc_buf_make(ctx);
  for (size_t bytes = 0; bytes < BYTES_PER_STEP && self->answered < self->count && !self->problem && !tc_failed(ctx);) {
    tc_str line = tc_str_split(&self->rest, '\n');
    read_llvm_line(self, line, &scratch);
    bytes += line.size;
  }
  tc_buf_free(&scratch);
  return self->problem || self->answered == self->count;
}

// ---- The symbols module

// Takes the number of one of `count` strings.
static tc_str take_string(const tc_answer *self, tc_cursor *cursor, const uint32_t *strings, uint32_t count) {
  uint64_t number = 0;
  bool is_known = tc_cursor_varint(cursor, &number) && number && number <= count;
  return tc_catalog_string(self->symbols->catalog, is_known ? strings[number - 1] : 0);
}

static void read_address(tc_answer *self, tc_str varints) {
  tc_cursor cursor = tc_cursor_over(varints);
  uint64_t order = 0, line = 0;
  if (!tc_cursor_varint(&cursor, &order) || order >= self->count) return;
  uint64_t rel_pc = self->lookups[order].rel_pc;
  tc_lines known = tc_symbol_lines_find(self->symbols, self->module, rel_pc);
  for (;;) {
    tc_str name = take_string(self, &cursor, self->names.items, self->names.count);
    tc_str file = take_string(self, &cursor, self->files.items, self->files.count);
    if (!tc_cursor_varint(&cursor, &line)) break;
    if (tc_cursor_is_done(&cursor) && known.count) {
      name = tc_catalog_string(self->symbols->catalog, known.items[known.count - 1].name);
    }
    tc_symbol_lines_push(self->symbols, or_unknown(name), file, (uint32_t)line);
  }
  tc_symbol_lines_end_address(self->symbols, self->module, rel_pc);
}

bool tc_answer_read_debug_info(tc_answer *self) {
  tc_catalog *catalog = self->symbols->catalog;
  if (!self->has_started) self->problem = tc_catalog_intern(catalog, tc_str_split(&self->rest, '\n'));
  self->has_started = true;
  tc_buf scratch = tc_buf_make(catalog->ctx);
  tc_cursor cursor = tc_cursor_over(self->rest);
  bool has_ended = false;
  for (tc_field field; self->rest.size - tc_cursor_left(&cursor) < BYTES_PER_STEP;) {
    has_ended = !tc_cursor_next_cold(&cursor, &field);
    if (has_ended) break;
    if (field.number == TC_ANSWER_NAME) {
      TC_VEC_PUSH(catalog->ctx, &self->names, tc_catalog_intern(catalog, tc_demangle(&scratch, field.bytes)));
    } else if (field.number == TC_ANSWER_FILE) {
      TC_VEC_PUSH(catalog->ctx, &self->files, tc_catalog_intern(catalog, field.bytes));
    } else {
      read_address(self, field.bytes);
    }
  }
  self->rest = tc_str_skip(self->rest, self->rest.size - tc_cursor_left(&cursor));
  tc_buf_free(&scratch);
  if (has_ended) {
    TC_VEC_FREE(catalog->ctx, &self->names);
    TC_VEC_FREE(catalog->ctx, &self->files);
  }
  return has_ended;
}
