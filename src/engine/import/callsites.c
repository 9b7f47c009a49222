#include "engine/import/callsites.h"

static int64_t row_cell(uint32_t number) { return number ? (int64_t)number - 1 : TC_NULL; }

static uint32_t add_stack(tc_callsites *self, tc_callstack stack) {
  uint32_t parent = 0;
  for (uint32_t depth = 0; depth < stack.depth; depth++) {
    uint32_t frame = stack.frames[depth];
    uint32_t *known = tc_map_entry(self->tables->ctx, &self->row_by_call, parent, frame);
    if (!known) return 0;
    if (!*known)
      *known = 1 + TC_ADD_ROW(self->tables, stack_profile_callsite, depth, row_cell(parent), row_cell(frame));
    parent = *known;
  }
  return parent;
}

int64_t tc_callsite_of(tc_callsites *self, uint32_t stack) {
  if (!stack) return TC_NULL;
  while (self->row_by_stack.count <= stack) {
    if (!TC_VEC_PUSH(self->tables->ctx, &self->row_by_stack, 0)) return TC_NULL;
  }
  uint32_t *known = &self->row_by_stack.items[stack];
  if (!*known) *known = add_stack(self, tc_stacks_get(self->stacks, stack));
  return row_cell(*known);
}

static int64_t string_cell(const tc_callsites *self, uint32_t string) {
  return tc_text_cell(self->tables, tc_catalog_string(self->stacks->catalog, string));
}

void tc_callsites_write_frames(tc_callsites *self) {
  tc_tables *tables = self->tables;
  const tc_stacks *stacks = self->stacks;
  for (uint32_t number = 1; number <= tc_stacks_frame_count(stacks); number++) {
    const tc_frame *frame = tc_stacks_frame(stacks, number);
    TC_ADD_ROW(tables, stack_profile_frame, string_cell(self, frame->name), row_cell(frame->mapping),
               (int64_t)frame->rel_pc, TC_NULL, TC_NULL);
  }
  tc_buf build_id = tc_buf_make(tables->ctx);
  for (uint32_t number = 1; number <= stacks->mappings.strings.count; number++) {
    const tc_mapping *mapping = tc_stacks_mapping(stacks, number);
    build_id.size = 0;
    tc_put_build_id(&build_id, tc_catalog_string(stacks->catalog, mapping->build_id));
    TC_ADD_ROW(tables, stack_profile_mapping, tc_text_cell(tables, tc_buf_view(&build_id)),
               (int64_t)mapping->exact_offset, (int64_t)mapping->start_offset, (int64_t)mapping->start,
               (int64_t)mapping->end, (int64_t)mapping->load_bias, string_cell(self, mapping->name));
  }
  tc_buf_free(&build_id);
}
