// Compiled for size.
#include "input/manifest.h"

#include "base/json_copy.h"
#include "base/json_value.h"
#include "base/limits.h"
#include "base/words.h"

typedef struct {
  tc_origins *origins;
  tc_str folder;
  tc_buf scratch;
} reader;

static void refuse(const reader *self, const char *reason) {
  tc_fail(self->origins->ctx, TC_MALFORMED, "perfetto_manifest: %s", reason);
}

// NULL if it is absent.
static const char *read_text(reader *self, tc_str value, tc_str prefix) {
  if (!value.size) return NULL;
  if (!tc_json_is_string(value) || !tc_json_unquote(value).size)
    refuse(self, "a path or a name is empty, or no string");
  self->scratch.size = 0;
  tc_buf_put(&self->scratch, prefix);
  tc_json_unescape(&self->scratch, tc_json_is_string(value) ? tc_json_unquote(value) : TC_STR(""));
  return tc_origins_keep(self->origins, tc_buf_view(&self->scratch));
}

static const char *read_name(reader *self, tc_str object, const char *key) {
  return read_text(self, tc_json_get(object, key), TC_STR(""));
}

static const char *read_path(reader *self, tc_str object, const char *key) {
  return read_text(self, tc_json_get(object, key), self->folder);
}

static uint32_t read_clock(const reader *self, tc_str object) {
  tc_str name = tc_json_unquote(tc_json_get(object, "clock"));
  for (uint32_t clock = 0; clock < TC_CLOCK_COUNT; clock++) {
    if (tc_str_equals(name, tc_str_of(tc_clock_names[clock]))) return clock;
  }
  refuse(self, "a clock must be REALTIME, REALTIME_COARSE, MONOTONIC, MONOTONIC_COARSE, MONOTONIC_RAW or BOOTTIME");
  return 0;
}

static void read_machines(reader *self, tc_manifest_file *file, tc_str entry) {
  tc_str machine = tc_json_get(entry, "machine"), machines = tc_json_get(entry, "machines");
  file->machine_name = read_name(self, machine, "name");
  if (machine.size && !file->machine_name) refuse(self, "a machine needs a name");
  if (machine.size && machines.size) refuse(self, "a file cannot have both machine and machines");
  for (tc_json_children each = tc_json_children_of(machines); tc_json_next(&each);) {
    int64_t id;
    const char *name = read_name(self, each.value, "name");
    if (name && tc_str_to_int(tc_json_get(each.value, "id"), &id) && id >= 0 && id <= UINT32_MAX) {
      TC_VEC_PUSH(self->origins->ctx, &file->machines, (struct tc_named_machine){(uint32_t)id, name});
    } else {
      refuse(self, "each of machines needs a name, and an id from 0 to 4294967295");
    }
  }
}

static void read_clocks(reader *self, tc_manifest_file *file, tc_str clocks) {
  tc_str other = tc_json_get(clocks, "sync_to"), offset = tc_json_get(clocks, "offset_ns");
  file->clock = read_clock(self, clocks);
  file->clock_machine = read_name(self, clocks, "machine");
  file->other_path = read_path(self, other, "file");
  file->other_clock = read_clock(self, other);
  file->other_machine = read_name(self, other, "machine");
  if (!file->other_path) refuse(self, "clocks needs a sync_to with a file");
  if (offset.size && !tc_str_to_int(offset, &file->offset_ns)) refuse(self, "offset_ns must be a whole number");
}

static void read_document(reader *self, tc_str document) {
  tc_manifest *manifest = &self->origins->manifest;
  tc_ctx *ctx = self->origins->ctx;
  if (!tc_str_equals(tc_json_get(document, "version"), TC_STR("1"))) refuse(self, "its version must be 1");
  tc_str timeline = tc_json_get(document, "trace_time");
  if (timeline.size && !manifest->clock) {
    manifest->clock = read_clock(self, timeline);
    manifest->clock_path = read_path(self, timeline, "file");
    manifest->clock_machine = read_name(self, timeline, "machine");
    if (!manifest->clock) refuse(self, "trace_time needs a clock");
  }
  for (tc_json_children each = tc_json_children_of(tc_json_get(document, "files"));
       tc_json_next(&each) && !tc_failed(ctx);) {
    tc_manifest_file file = {read_path(self, each.value, "path")};
    tc_str clocks = tc_json_get(each.value, "clocks");
    if (!file.path) refuse(self, "each of files needs a path");
    if (manifest->files.count == TC_MAX_ORIGINS) refuse(self, "it lists more files than an archive may have");
    read_machines(self, &file, each.value);
    if (clocks.size) read_clocks(self, &file, clocks);
    if (!tc_failed(ctx)) TC_VEC_PUSH(ctx, &manifest->files, file);
  }
}

void tc_manifest_read(tc_origins *origins, tc_str text, tc_str folder) {
  reader self = {origins, folder, tc_buf_make(origins->ctx)};
  tc_buf strict = tc_buf_make(origins->ctx);
  tc_take_prefix(&text, TC_STR("\xef\xbb\xbf"));
  if (tc_json_copy(&strict, text)) {
    read_document(&self, tc_json_get(tc_buf_view(&strict), "perfetto_manifest"));
  } else {
    refuse(&self, "it is not valid JSON");
  }
  tc_buf_free(&strict);
  tc_buf_free(&self.scratch);
}
