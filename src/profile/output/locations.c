#include "profile/output/locations.h"

#include "profile/output/annotations.h"
#include "profile/symbols/demangle.h"
#include "profile/text.h"

// Locations are numbered through all files, so that a new file need not clear these. One counts for the present file
// and process if it is above `before_process`.
typedef struct {
  uint32_t plain, tagged;
  tc_art_role role;
} frame_state;

struct tc_locations {
  tc_ctx *ctx;
  tc_catalog *catalog;
  tc_profiles *profiles;
  const tc_frame_naming *naming;
  tc_profile_writer *writer;
  uint32_t pid;
  uint32_t before_file, before_process, written;
  frame_state *frames;
  uint32_t *class_frames;
  tc_map demangled;
  TC_VEC(tc_location_line) lines;
  TC_VEC(uint32_t) ids;
  tc_buf text;
};

tc_locations *tc_locations_create(tc_profiles *profiles, const tc_frame_naming *naming, tc_profile_writer *writer) {
  tc_ctx *ctx = profiles->catalog.ctx;
  tc_locations *self = TC_NEW(ctx, tc_locations);
  if (!self) return NULL;
  *self = (tc_locations){ctx, &profiles->catalog, profiles, naming, writer, .text = tc_buf_make(ctx)};
  self->frames = tc_alloc(ctx, (size_t)tc_stacks_frame_count(&profiles->stacks) + 1, sizeof(frame_state));
  self->class_frames = tc_alloc(ctx, (size_t)profiles->class_frames.strings.count + 1, sizeof(uint32_t));
  return self;
}

void tc_locations_start_file(tc_locations *self) { self->before_file = self->before_process = self->written; }

void tc_locations_set_process(tc_locations *self, uint32_t pid) {
  if (tc_catalog_process_package(self->catalog, pid) != tc_catalog_process_package(self->catalog, self->pid))
    self->before_process = self->written;
  self->pid = pid;
}

static uint32_t write_location(tc_locations *self, const tc_frame *frame, const tc_location_line *lines,
                               uint32_t count) {
  self->writer->add_location(self->writer, frame, lines, count);
  return ++self->written;
}

static uint32_t demangled(tc_locations *self, uint32_t name) {
  uint32_t *known = name ? tc_map_entry(self->ctx, &self->demangled, name, 0) : NULL;
  if (known && !*known) {
    *known = tc_catalog_intern(self->catalog, tc_demangle(&self->text, tc_catalog_string(self->catalog, name)));
  }
  return known ? *known : 0;
}

static void push_lines(tc_locations *self, tc_lines lines) {
  for (uint32_t index = 0; index < lines.count; index++) {
    tc_line line = lines.items[index];
    TC_VEC_PUSH(self->ctx, &self->lines, (tc_location_line){line.name, line.name, line.file, line.number});
  }
}

static void name_frame(tc_locations *self, const tc_frame *frame, const tc_mapping *mapping) {
  tc_deobfuscation *names = self->naming->deobfuscation;
  tc_lines symbols =
      tc_symbol_lines_find(&self->naming->symbols, (tc_module){mapping->name, mapping->build_id}, frame->rel_pc);
  uint32_t package = tc_deobfuscation_package(names, mapping->name, self->pid);
  uint32_t line = symbols.count ? symbols.items[0].number : frame->line;
  tc_lines real = line ? tc_deobfuscate_line(names, frame->name, package, line) : (tc_lines){0};
  if (real.count || symbols.count) {
    push_lines(self, real.count ? real : symbols);
    return;
  }
  tc_location_line own = {tc_deobfuscate_method(names, frame->name, package), frame->name};
  if (!own.name && (frame->file || frame->line))
    own = (tc_location_line){frame->name, frame->name, frame->file, frame->line};
  if (!own.name) own.name = demangled(self, frame->name);
  TC_VEC_PUSH(self->ctx, &self->lines, own);
}

TC_NOINLINE static uint32_t write_frame(tc_locations *self, uint32_t number, const char *tag) {
  const tc_stacks *stacks = &self->profiles->stacks;
  const tc_frame *frame = tc_stacks_frame(stacks, number);
  self->lines.count = 0;
  name_frame(self, frame, tc_stacks_mapping(stacks, frame->mapping));
  for (uint32_t index = 0; *tag && index < self->lines.count; index++) {
    uint32_t *name = &self->lines.items[index].name;
    if (!*name) continue;
    *name = tc_catalog_intern(self->catalog,
                              tc_text_join(&self->text, tc_catalog_string(self->catalog, *name), tag, TC_STR("")));
  }
  return write_location(self, frame, self->lines.items, self->lines.count);
}

static tc_art_role examine(const tc_locations *self, uint32_t number) {
  if (!self->naming->has_annotations) return TC_ART_NATIVE;
  const tc_stacks *stacks = &self->profiles->stacks;
  const tc_frame *frame = tc_stacks_frame(stacks, number);
  return tc_art_role_of(tc_catalog_string(self->catalog, frame->name),
                        tc_catalog_string(self->catalog, tc_stacks_mapping(stacks, frame->mapping)->name));
}

tc_location_list tc_locations_of_stack(tc_locations *self, uint32_t number) {
  tc_callstack stack = tc_stacks_get(&self->profiles->stacks, number);
  if (!TC_VEC_RESERVE(self->ctx, &self->ids, stack.depth)) return (tc_location_list){0};
  tc_art_walk walk = {0};
  for (uint32_t index = 0; index < stack.depth; index++) {
    frame_state *frame = &self->frames[stack.frames[index]];
    if (TC_UNLIKELY(frame->role == TC_ART_UNEXAMINED)) frame->role = examine(self, stack.frames[index]);
    bool is_tagged = tc_art_walk_tags(&walk, frame->role);
    uint32_t *location = is_tagged ? &frame->tagged : &frame->plain;
    if (TC_UNLIKELY(*location <= self->before_process)) {
      *location = write_frame(self, stack.frames[index], is_tagged ? tc_art_tag(frame->role) : "");
    }
    self->ids.items[stack.depth - 1 - index] = *location - self->before_file;
  }
  return (tc_location_list){self->ids.items, stack.depth};
}

static uint32_t class_label(tc_locations *self, const tc_class_frame *frame, uint32_t name) {
  tc_text_join(&self->text, TC_STR(""), frame->is_native ? "[native] " : "", tc_catalog_string(self->catalog, name));
  if (frame->root) tc_text_put(&self->text, " [ROOT_%s]", tc_heap_root_name((uint8_t)frame->root));
  return tc_catalog_intern(self->catalog, tc_buf_view(&self->text));
}

TC_NOINLINE static uint32_t write_class_frame(tc_locations *self, uint32_t number) {
  const tc_class_frame *frame = (const tc_class_frame *)tc_pool_get(&self->profiles->class_frames, number).data;
  tc_deobfuscation *names = self->naming->deobfuscation;
  uint32_t real_name =
      tc_deobfuscate_class(names, frame->name, tc_deobfuscation_package(names, frame->location, self->pid));
  tc_location_line line = {class_label(self, frame, real_name)};
  line.system_name = class_label(self, frame, frame->name);
  return write_location(self, NULL, &line, 1);
}

tc_location_list tc_locations_of_node(tc_locations *self, const tc_table *tree, uint32_t number) {
  uint32_t depth = ((const tc_class_node *)tc_table_item(tree, number))->depth;
  if (!TC_VEC_RESERVE(self->ctx, &self->ids, depth)) return (tc_location_list){0};
  for (uint32_t index = 0; index < depth; index++) {
    const tc_class_node *node = tc_table_item(tree, number);
    uint32_t *location = &self->class_frames[tc_class_node_frame(node)];
    if (*location <= self->before_process) *location = write_class_frame(self, tc_class_node_frame(node));
    self->ids.items[index] = *location - self->before_file;
    number = tc_class_node_parent(node);
  }
  return (tc_location_list){self->ids.items, depth};
}
