#include "profile/output/files.h"

#include <math.h>

#include "base/json_text.h"
#include "profile/text.h"

enum { WORK_PER_STEP = 1 << 18, COST_OF_A_CHANGE = 4, MAX_HEAP_NAME_BYTES = 128 };

typedef struct {
  uint64_t values[TC_HEAP_VALUES];
} heap_totals;

struct tc_profile_files {
  tc_env *env;
  tc_profiles *profiles;
  tc_profile_writer *writer;
  tc_locations *locations;
  // How far it has come: in profiles, and in the open file's samples.
  uint32_t done_profiles, done_samples;
  // Up to the last selected profile.
  uint32_t profile_count;
  bool is_file_open, has_file_started;
  uint32_t file_counts[TC_PROFILE_ANY];
  // Of the open file, without its extension.
  tc_buf name;
  size_t work;
  // Of the heap whose dumps are being added up: its stacks, and for every stack its place among them, from 1.
  const tc_profile *heap;
  TC_VEC(uint32_t) heap_stacks;
  TC_VEC(heap_totals) totals;
  uint32_t *place_by_stack;
};

tc_profile_files *tc_profile_files_create(tc_profiles *profiles, const tc_frame_naming *naming,
                                          tc_profile_writer *writer) {
  tc_env *env = profiles->env;
  tc_profile_files *self = TC_NEW(env->ctx, tc_profile_files);
  if (!self) return NULL;
  *self = (tc_profile_files){env, profiles, writer, .name = tc_buf_make(env->ctx)};
  self->locations = tc_locations_create(profiles, naming, writer);
  self->place_by_stack = tc_alloc(env->ctx, (size_t)tc_stacks_count(&profiles->stacks) + 1, sizeof(uint32_t));
  for (uint32_t index = 0; index < profiles->catalog.profiles.count; index++) {
    if (profiles->catalog.profiles.items[index]->is_selected) self->profile_count = index + 1;
  }
  return self;
}

static void add_changes(tc_profile_files *self, tc_str changes) {
  tc_ctx *ctx = self->env->ctx;
  uint32_t stack;
  for (uint64_t differences[TC_HEAP_VALUES]; tc_change_log_next(&changes, &stack, differences);) {
    uint32_t *place = &self->place_by_stack[stack];
    if (!*place) {
      if (!TC_VEC_PUSH(ctx, &self->heap_stacks, stack) || !TC_VEC_PUSH(ctx, &self->totals, (heap_totals){{0}})) return;
      *place = self->totals.count;
    }
    for (int value = 0; value < TC_HEAP_VALUES; value++)
      self->totals.items[*place - 1].values[value] += differences[value];
    self->work += COST_OF_A_CHANGE;
  }
}

// Adds the next of a dump's runs of changes to those of its heap's earlier dumps.
static void add_run(tc_profile_files *self, tc_profile *dump) {
  if (!self->heap || self->heap->pid != dump->pid || self->heap->heap != dump->heap) {
    while (self->heap_stacks.count) self->place_by_stack[self->heap_stacks.items[--self->heap_stacks.count]] = 0;
    self->totals.count = 0;
    self->heap = dump;
  }
  const tc_change_run *run = dump->content;
  add_changes(self, tc_change_log_load(&self->profiles->changes, run));
  dump->content = run->next;
}

// Keeps the name one component of a path, and valid on every file system.
static void put_heap_name(tc_buf *out, tc_str heap) {
  for (tc_str rest = tc_str_first(heap, MAX_HEAP_NAME_BYTES); rest.size;) {
    uint8_t first = rest.data[0];
    size_t length = first < 0x80 ? 1 : tc_utf8_length(rest);
    bool is_safe = length && first >= ' ' && !strchr("/\\:*?\"<>|\x7f", first);
    tc_buf_put(out, is_safe ? tc_str_first(rest, length) : TC_STR("_"));
    rest = tc_str_skip(rest, TC_MAX(length, 1));
  }
}

static void put_file_name(tc_profile_files *self, const tc_profile *profile) {
  static const char *const PREFIXES[] = {
      [TC_PROFILE_ALLOC] = "heap", [TC_PROFILE_JAVA_HEAP] = "java_heap", [TC_PROFILE_PERF] = "",
      [TC_PROFILE_V8] = "v8_",     [TC_PROFILE_CHROME] = "chrome_",      [TC_PROFILE_TRACK_EVENT] = "track_event_"};
  tc_buf *name = &self->name;
  const char *prefix = PREFIXES[profile->kind];
  uint32_t number = ++self->file_counts[profile->kind];
  name->size = 0;
  if (profile->is_combined) {
    tc_text_put(name, "%sprofile.combined", prefix);
  } else if (tc_profile_is_sampled(profile->kind)) {
    tc_text_put(name, "%sprofile.%" PRIu32 ".pid.%" PRIu32, prefix, number, profile->pid);
  } else {
    tc_text_put(name, "%s_%s.%" PRIu32 ".%" PRIu32 "%s", prefix, profile->is_difference ? "diff" : "dump", number,
                profile->pid, profile->heap ? "." : "");
    put_heap_name(name, tc_catalog_string(&self->profiles->catalog, profile->heap));
  }
}

static void announce_file(tc_profile_files *self, const tc_profile *profile) {
  put_file_name(self, profile);
  size_t stem_size = self->name.size;
  tc_buf_put(&self->name, tc_str_of(self->writer->extension));
  self->env->message = cJSON_CreateObject();
  cJSON_AddStringToObject(self->env->message, "name", tc_buf_c_string(&self->name));
  self->name.size = stem_size;
  cJSON *description = tc_catalog_describe(&self->profiles->catalog, profile);
  if (!cJSON_AddItemToObject(self->env->message, "profile", description)) cJSON_Delete(description);
}

static bool has_weights(const tc_stack_counts *counts) {
  for (uint32_t index = 0; index < counts->count; index++) {
    if (counts->items[index].weight != 0) return true;
  }
  return false;
}

static const char *sample_types_of(const tc_profile *profile, tc_str heap) {
  if (tc_profile_is_sampled(profile->kind)) {
    return has_weights(profile->content) ? "samples/count,weight/count" : "samples/count";
  }
  if (profile->kind == TC_PROFILE_JAVA_HEAP || tc_str_equals(heap, TC_STR(TC_ART_HEAP))) {
    return "Total allocation count/count,Total allocation size/bytes";
  }
  if (tc_str_equals(heap, TC_STR("libc.malloc"))) {
    return "Total malloc count/count,Total malloc size/bytes,Unreleased malloc count/count,Unreleased malloc "
           "size/bytes";
  }
  return "Total count/count,Total size/bytes,Unreleased count/count,Unreleased size/bytes";
}

static uint32_t sample_count_of(const tc_profile_files *self, const tc_profile *profile) {
  switch (profile->kind) {
    case TC_PROFILE_ALLOC: return self->totals.count;
    case TC_PROFILE_JAVA_HEAP: return ((const tc_table *)profile->content)->count;
    default: return ((const tc_stack_counts *)profile->content)->count;
  }
}

static void write_sample(tc_profile_files *self, const tc_profile *profile, uint32_t index) {
  heap_totals sample = {{0}};
  uint32_t stack = 0;
  const tc_sample_owner *owner = NULL;
  if (profile->kind == TC_PROFILE_ALLOC) {
    sample = self->totals.items[index];
    stack = self->heap_stacks.items[index];
    // A stack that has freed more than it allocated has leaked nothing.
    for (int value = 0; profile->is_difference && value < TC_HEAP_VALUES; value++) {
      if ((int64_t)sample.values[value] < 0) sample.values[value] = 0;
    }
  } else if (profile->kind == TC_PROFILE_JAVA_HEAP) {
    const tc_class_node *node = tc_table_item(profile->content, index + 1);
    sample = (heap_totals){{node->count, node->bytes}};
  } else {
    const tc_stack_count *counted = &((const tc_stack_counts *)profile->content)->items[index];
    sample = (heap_totals){{counted->count, (uint64_t)round(fmin(counted->weight, 0x1p62))}};
    stack = counted->stack;
    owner = counted->owner;
  }
  if (!(sample.values[0] | sample.values[1] | sample.values[2] | sample.values[3])) return;
  if (owner) tc_locations_set_process(self->locations, owner->pid);
  tc_location_list locations = stack ? tc_locations_of_stack(self->locations, stack)
                                     : tc_locations_of_node(self->locations, profile->content, index + 1);
  self->writer->add_sample(self->writer, &(tc_profile_sample){locations, sample.values, owner});
  self->work += locations.depth;
}

static bool must_pause(const tc_profile_files *self) {
  return self->work >= WORK_PER_STEP || tc_env_output_is_full(self->env) || tc_failed(self->env->ctx);
}

static void continue_file(tc_profile_files *self, const tc_profile *profile) {
  if (!self->has_file_started) {
    tc_str heap = tc_catalog_string(&self->profiles->catalog, profile->heap);
    self->writer->start(self->writer, tc_buf_view(&self->name), sample_types_of(profile, heap));
    tc_locations_start_file(self->locations);
    tc_locations_set_process(self->locations, profile->pid);
    self->has_file_started = true;
  }
  uint32_t count = sample_count_of(self, profile);
  for (; self->done_samples < count; self->work++) {
    if (must_pause(self)) {
      self->env->later_progress = (self->done_profiles + (double)self->done_samples / count) / self->profile_count;
      return;
    }
    write_sample(self, profile, self->done_samples++);
  }
  self->done_samples = 0;
  if (self->writer->end_samples && self->writer->end_samples(self->writer)) return;
  self->is_file_open = self->has_file_started = false;
  self->done_profiles++;
}

tc_step tc_profile_files_step(tc_profile_files *self) {
  for (self->work = 0; self->done_profiles < self->profile_count; self->work++) {
    if (must_pause(self)) return TC_STEP_BUSY;
    tc_profile *profile = self->profiles->catalog.profiles.items[self->done_profiles];
    self->env->later_progress = (double)self->done_profiles / self->profile_count;
    if (self->is_file_open) {
      continue_file(self, profile);
    } else if (profile->kind == TC_PROFILE_ALLOC && profile->content) {
      add_run(self, profile);
    } else if (profile->is_selected) {
      announce_file(self, profile);
      self->is_file_open = true;
      return TC_STEP_FILE;
    } else {
      self->done_profiles++;
    }
  }
  return TC_STEP_DONE;
}
