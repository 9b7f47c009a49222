#include "profile/output/folded.h"

#include "profile/change_log.h"
#include "profile/output/functions.h"

typedef struct {
  tc_functions functions;
  // The value that was asked for, as a heap dump has them, and the one that the open file has.
  int wanted, value;
} folded_file;

static void start(tc_profile_writer *writer, tc_str title, const char *sample_types) {
  (void)title;
  folded_file *self = (folded_file *)writer;
  tc_functions_start_file(&self->functions);
  int value_count = 0;
  for (tc_str rest = tc_str_of(sample_types); rest.size; tc_str_split(&rest, ',')) value_count++;
  // A profile that knows of no frees has only totals, and one of CPU samples only a count.
  self->value = value_count ? self->wanted % value_count : 0;
}

// The format has no escapes.
static void put_name(tc_buf *out, tc_str name) {
  uint8_t *at = tc_buf_reserve(out, name.size);
  if (!at) return;
  for (size_t index = 0; index < name.size; index++) {
    uint8_t byte = name.data[index];
    *at++ = byte == ';' ? ':' : byte < ' ' ? ' ' : byte;
  }
  tc_buf_commit(out, at);
}

static void add_sample(tc_profile_writer *writer, const tc_profile_sample *sample) {
  folded_file *self = (folded_file *)writer;
  tc_functions *functions = &self->functions;
  int64_t value = (int64_t)sample->values[self->value];
  if (value <= 0) return;
  const tc_function_list *stack = tc_functions_of(functions, sample);
  for (uint32_t index = 0; index < stack->count; index++) {
    if (index) tc_buf_put_byte(functions->out, ';');
    uint32_t name = tc_functions_get(functions, stack->items[index])->name;
    put_name(functions->out, tc_catalog_string(functions->stacks->catalog, name));
  }
  tc_buf_put_byte(functions->out, ' ');
  tc_buf_put_int(functions->out, value);
  tc_buf_put_byte(functions->out, '\n');
}

tc_profile_writer *tc_folded_create(const tc_stacks *stacks, tc_buf *out, tc_options *options) {
  folded_file *self = TC_NEW(out->ctx, folded_file);
  if (!self) return NULL;
  tc_profile_writer writer = {.start = start, .add_sample = add_sample, .extension = ".folded"};
  self->functions = tc_functions_make(writer, stacks, out);
  self->wanted = tc_option_choice(options, "value", "count|size|unreleased-count|unreleased-size", TC_UNRELEASED_BYTES);
  return &self->functions.writer;
}
