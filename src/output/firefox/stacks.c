#include "output/firefox/stacks.h"

#include <inttypes.h>

static tc_column_table open_table(tc_firefox_document *document, const char *key, const char *names) {
  tc_firefox_put(document, ",\n\"%s\":", key);
  return tc_columns_open_table(&document->columns, TC_FIREFOX_SHARED, tc_firefox_take_text(document), names);
}

void tc_firefox_stacks_open(tc_firefox_stacks *self, tc_firefox_document *document) {
  *self = (tc_firefox_stacks){document};
  self->stacks = open_table(document, "stackTable", "prefix frame");
  self->frames = open_table(document, "frameTable",
                            "func inlineDepth category line column subcategory address nativeSymbol innerWindowID");
  self->functions =
      open_table(document, "funcTable", "name isJS resource source relevantForJS lineNumber columnNumber");
  self->resources = open_table(document, "resourceTable", "name type lib host");
  self->sources = open_table(document, "sources", "filename id startLine startColumn sourceMapURL");
  tc_column_table symbols = open_table(document, "nativeSymbols", "libIndex address name functionSize");
  tc_columns_close_table(&document->columns, &symbols, "", TC_STR("}"));
}

void tc_firefox_stacks_close(tc_firefox_stacks *self) {
  const tc_column_table *tables[] = {&self->stacks, &self->frames, &self->functions, &self->resources, &self->sources};
  for (size_t index = 0; index < TC_COUNT_OF(tables); index++) {
    tc_columns_close_table(&self->document->columns, tables[index], "", TC_STR(""));
  }
}

// Sets the index of the row with these keys. Returns whether it is new, and so must be added next.
static bool needs_row(tc_firefox_stacks *self, tc_map *rows, uint64_t key, uint64_t subkey, uint32_t *index) {
  uint32_t *known = tc_map_entry(self->document->ctx, rows, key, subkey);
  bool is_new = known && !*known;
  if (is_new) *known = rows->count;
  *index = known ? *known - 1 : 0;
  return is_new;
}

static void add_row(tc_firefox_stacks *self, tc_column_table *table) {
  tc_columns_add_row(&self->document->columns, table, tc_firefox_take_text(self->document));
}

static void put_index(tc_firefox_document *document, uint32_t index, const char *absent) {
  if (index == TC_NONE) {
    tc_buf_put(&document->text, tc_str_of(absent));
  } else {
    tc_buf_put_uint(&document->text, index);
  }
  tc_buf_put_byte(&document->text, '\t');
}

// A row that is a name and then `other_cells`. TC_NONE if the name is empty.
static uint32_t need_named(tc_firefox_stacks *self, tc_column_table *table, tc_map *rows, tc_str name,
                           const char *other_cells) {
  uint32_t string = tc_firefox_string(self->document, name), index = TC_NONE;
  if (!string || !needs_row(self, rows, string, 0, &index)) return index;
  tc_firefox_put(self->document, "%" PRIu32 "\t%s", string, other_cells);
  add_row(self, table);
  return index;
}

static uint32_t need_function(tc_firefox_stacks *self, const tc_firefox_frame *frame) {
  tc_firefox_document *document = self->document;
  // A resource of type 1 is a library. None is listed in "libs", since the profiler need not look for symbols.
  uint32_t resource = need_named(self, &self->resources, &self->resource_rows, frame->library, "1\tnull\tnull");
  uint32_t source = need_named(self, &self->sources, &self->source_rows, frame->file, "null\t1\t1\tnull");
  uint32_t name = tc_firefox_string(document, frame->name), index;
  bool is_js = frame->category == TC_FIREFOX_JAVASCRIPT;
  if (!needs_row(self, &self->function_rows, (uint64_t)name << 1 | is_js, (uint64_t)resource << 32 | source, &index)) {
    return index;
  }
  tc_firefox_put(document, "%" PRIu32 "\t%s\t", name, is_js ? "true" : "false");
  put_index(document, resource, "-1");
  put_index(document, source, "null");
  tc_firefox_put(document, "false\tnull\tnull");
  add_row(self, &self->functions);
  return index;
}

uint32_t tc_firefox_add_frame(tc_firefox_stacks *self, const tc_firefox_frame *frame) {
  uint32_t function = need_function(self, frame), depth = TC_MIN(frame->inline_depth, UINT8_MAX), index;
  if (!needs_row(self, &self->frame_rows, (uint64_t)function << 32 | frame->line, depth << 8 | frame->category,
                 &index)) {
    return index;
  }
  tc_firefox_put(self->document, "%" PRIu32 "\t%" PRIu32 "\t%d\t", function, depth, (int)frame->category);
  put_index(self->document, frame->line ? frame->line : TC_NONE, "null");
  tc_firefox_put(self->document, "null\t0\t-1\tnull\tnull");
  add_row(self, &self->frames);
  return index;
}

uint32_t tc_firefox_add_stack(tc_firefox_stacks *self, uint32_t caller, uint32_t frame) {
  uint32_t index;
  if (!needs_row(self, &self->stack_rows, caller, frame, &index)) return index;
  put_index(self->document, caller, "null");
  tc_buf_put_uint(&self->document->text, frame);
  add_row(self, &self->stacks);
  return index;
}
