#include "engine/import/arg_cells.h"

#include "timeline/args/args.h"

typedef struct {
  tc_arg_visitor visitor;
  tc_tables *tables;
  const char *const *keys;
  int64_t *cells;
} cell_finder;

static void visit(tc_arg_visitor *visitor, const tc_str *key, const tc_arg_value *value) {
  cell_finder *self = (cell_finder *)visitor;
  for (size_t index = 0; key && self->keys[index]; index++) {
    if (!tc_str_equals(*key, tc_str_of(self->keys[index]))) continue;
    if (value->type == TC_ARG_INT) self->cells[index] = value->integer;
    if (value->type == TC_ARG_STRING) self->cells[index] = tc_text_cell(self->tables, value->text);
  }
}

static void ignore_close(tc_arg_visitor *visitor, tc_arg_type type) {
  (void)visitor;
  (void)type;
}

void tc_cells_of_args(tc_table_writer *writer, tc_str args, const char *const *keys, int64_t *cells) {
  for (size_t index = 0; keys[index]; index++) cells[index] = TC_NULL;
  cell_finder finder = {{visit, ignore_close}, writer->tables, keys, cells};
  tc_args_walk(writer->trace, args, TC_ARGS_FIELDS, &finder.visitor);
}
