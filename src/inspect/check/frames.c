// Stack frames, and the type names of heap dumps. A frame may be used before the file defines it.
#include "base/arena.h"
#include "inspect/check/parts.h"

// The uses of one kind of a frame that is not defined yet.
typedef struct {
  uint32_t table;
  uint64_t key;
  tc_problem problem;
  uint64_t count;
  tc_location place;
  tc_str id;
} early_use;

struct tc_check_frames {
  tc_map table_by_pid, frames, type_names, early_use_by_key;
  TC_VEC(early_use) early_uses;
  tc_arena ids;
};

tc_check_frames *tc_check_frames_create(tc_ctx *ctx) { return TC_NEW(ctx, tc_check_frames); }

uint32_t tc_check_frame_table(tc_check *check, tc_str pid) {
  tc_map *tables = &check->frames->table_by_pid;
  uint32_t *table = tc_map_entry(check->ctx, tables, tc_check_key(check, pid, 0), 0);
  if (table && !*table) *table = tables->count;
  return table ? *table : TC_GLOBAL_FRAMES;
}

static uint64_t key_of_key(tc_check *check, tc_str key) {
  return key.size ? tc_check_key(check, tc_json_quoted_key(key), 0) : 0;
}

bool tc_check_has_frame(tc_check *check, uint32_t table, tc_str id) {
  return tc_map_get(&check->frames->frames, tc_check_key(check, id, 0), table);
}

static void use(tc_check *check, uint32_t table, tc_str id, tc_problem problem, tc_location place, uint64_t count) {
  tc_check_frames *self = check->frames;
  uint64_t key = tc_check_key(check, id, 0);
  if (tc_map_get(&self->frames, key, table)) return;
  uint32_t *index = tc_map_entry(check->ctx, &self->early_use_by_key, key, (uint64_t)table << 32 | problem);
  if (!index) return;
  if (!*index) {
    tc_str example = tc_arena_copy(check->ctx, &self->ids, tc_str_first(id, TC_MAX_EXAMPLE_BYTES + 1));
    if (!TC_VEC_PUSH(check->ctx, &self->early_uses, (early_use){table, key, problem, 0, place, example})) return;
    *index = self->early_uses.count;
  }
  self->early_uses.items[*index - 1].count += count;
}

void tc_check_add_frame(tc_check *check, uint32_t table, tc_str id, tc_str frame, tc_location place) {
  uint32_t *is_known = tc_map_entry(check->ctx, &check->frames->frames, key_of_key(check, id), table);
  if (!is_known) return;
  if (*is_known && table != TC_GLOBAL_FRAMES) tc_check_refuse_at(check, place, "a stack frame is defined twice", frame);
  *is_known = true;
  if (!tc_json_get(frame, "name").size && !tc_check_is_truthy(tc_json_get(frame, "category"))) {
    tc_check_refuse_at(check, place, "a stack frame has no name", frame);
  }
  // The viewer builds two trees of the top-level frames, and warns for each.
  tc_str parent = tc_json_get(frame, "parent");
  if (parent.size) use(check, table, parent, TC_PROBLEM_metadata_parse_error, place, table == TC_GLOBAL_FRAMES ? 2 : 1);
}

void tc_check_use_frame(tc_check *check, const tc_check_entry *entry, tc_str sf, tc_str stack) {
  if (sf.size && stack.size) {
    tc_check_report(check, TC_PROBLEM_stack_frame_and_stack_error, entry, "an event has both a frame and a stack");
  } else if (stack.size) {
    tc_check_refuse(check, entry, "the viewer cannot read an event's stack");
  } else if (sf.size) {
    use(check, TC_GLOBAL_FRAMES, sf, TC_PROBLEM_sample_import_error, entry->facts.place, 1);
  }
}

void tc_check_finish_frames(tc_check *check) {
  tc_check_frames *self = check->frames;
  for (uint32_t index = 0; index < self->early_uses.count; index++) {
    const early_use *early = &self->early_uses.items[index];
    if (tc_map_get(&self->frames, early->key, early->table)) continue;
    tc_check_report_many(check, early->problem, early->place, "a stack frame is not defined", early->id, early->count);
  }
}

bool tc_check_has_type_name(tc_check *check, uint32_t table, tc_str id) {
  return tc_map_get(&check->frames->type_names, id.size ? tc_check_key(check, id, 0) : 0, table);
}

void tc_check_add_type_names(tc_check *check, const tc_check_entry *entry, tc_str names) {
  uint32_t table = tc_check_frame_table(check, entry->event.pid);
  if (tc_check_has_type_name(check, table, TC_STR(""))) {
    tc_check_report(check, TC_PROBLEM_metadata_parse_error, entry, "a process has two tables of type names");
    return;
  }
  tc_map_set(check->ctx, &check->frames->type_names, 0, table, true);
  for (tc_json_children each = tc_json_children_of(names); tc_json_next(&each);) {
    tc_map_set(check->ctx, &check->frames->type_names, key_of_key(check, each.key), table, true);
  }
}
