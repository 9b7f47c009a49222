#include "profile/output/functions.h"

#include "profile/text.h"

tc_str tc_function_name(const tc_stacks *stacks, const tc_frame *frame, const tc_location_line *line, tc_buf *scratch) {
  if (line->name) return tc_catalog_string(stacks->catalog, line->name);
  if (!frame) return TC_STR("[unknown]");
  tc_str path = tc_catalog_string(stacks->catalog, tc_stacks_mapping(stacks, frame->mapping)->name);
  if (!path.size) return TC_STR("[unknown]");
  tc_text_join(scratch, tc_text_after_last(path, '/'), "+0x", TC_STR(""));
  tc_buf_put_hex(scratch, frame->rel_pc);
  return tc_buf_view(scratch);
}

static void push_function(tc_functions *self, tc_function_list *list, tc_str name, uint32_t file) {
  tc_ctx *ctx = self->out->ctx;
  tc_function function = {tc_catalog_intern(self->stacks->catalog, name), file};
  uint32_t number = tc_pool_add(ctx, &self->all, (tc_str){(const uint8_t *)&function, sizeof function});
  if (number) TC_VEC_PUSH(ctx, list, number);
}

static void add_location(tc_profile_writer *writer, const tc_frame *frame, const tc_location_line *lines,
                         uint32_t count) {
  tc_functions *self = (tc_functions *)writer;
  while (count--) {
    push_function(self, &self->inlined, tc_function_name(self->stacks, frame, &lines[count], &self->text),
                  lines[count].file);
  }
  TC_VEC_PUSH(self->out->ctx, &self->location_ends, self->inlined.count);
}

tc_functions tc_functions_make(tc_profile_writer writer, const tc_stacks *stacks, tc_buf *out) {
  writer.add_location = add_location;
  return (tc_functions){writer, stacks, out, .text = tc_buf_make(out->ctx)};
}

void tc_functions_start_file(tc_functions *self) {
  tc_pool_free(self->out->ctx, &self->all);
  self->inlined.count = self->location_ends.count = 0;
}

static void push_owner(tc_functions *self, uint32_t name, const char *id_name, int64_t id) {
  tc_text_join(&self->text, tc_catalog_string(self->stacks->catalog, name), name ? " " : "", TC_STR(""));
  tc_text_put(&self->text, "(%s %" PRId64 ")", id_name, id);
  push_function(self, &self->stack, tc_buf_view(&self->text), 0);
}

const tc_function_list *tc_functions_of(tc_functions *self, const tc_profile_sample *sample) {
  tc_ctx *ctx = self->out->ctx;
  self->stack.count = 0;
  if (sample->owner) {
    push_owner(self, sample->owner->process_name, "pid", sample->owner->pid);
    push_owner(self, sample->owner->thread_name, "tid", sample->owner->tid);
  }
  for (uint32_t depth = sample->locations.depth; depth && !tc_failed(ctx); depth--) {
    uint32_t location = sample->locations.ids[depth - 1];
    uint32_t start = location > 1 ? self->location_ends.items[location - 2] : 0;
    for (uint32_t at = start; at < self->location_ends.items[location - 1]; at++) {
      TC_VEC_PUSH(ctx, &self->stack, self->inlined.items[at]);
    }
  }
  return &self->stack;
}
