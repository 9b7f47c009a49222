#include "profile/symbols/debug_info/source_map.h"

#include <stdlib.h>

#include "profile/symbols/debug_info/answer.h"
#include "profile/symbols/symbol_table.h"
#include "profile/text.h"
#include "wire/encode.h"

static int compare_addresses(const void *left, const void *right) {
  const tc_source_place *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

void tc_source_map_set_addresses(tc_source_map *map, tc_str lines) {
  while (tc_take_prefix(&lines, TC_STR("0x"))) {
    tc_str digits = tc_str_split(&lines, '\n');
    TC_VEC_PUSH(map->ctx, &map->places, (tc_source_place){tc_take_hex_word(&digits), map->places.count});
  }
  if (map->places.count) qsort(map->places.items, map->places.count, sizeof(tc_source_place), compare_addresses);
}

static tc_source_place *first_from(const tc_source_map *map, uint64_t address) {
  uint32_t low = 0;
  for (uint32_t high = map->places.count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (map->places.items[middle].address < address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return map->places.items + low;
}

tc_source_places tc_source_map_between(const tc_source_map *map, uint64_t start, uint64_t end) {
  if (!map->places.count) return (tc_source_places){0};
  tc_source_place *first = first_from(map, start);
  bool is_empty = first == map->places.items + map->places.count || first->address >= end;
  return (tc_source_places){first, is_empty ? first : first_from(map, end)};
}

uint32_t tc_source_map_want_text(tc_source_map *map, uint32_t table, uint64_t key) {
  uint32_t *number = tc_map_entry(map->ctx, &map->text_by_key, key, table);
  if (number && !*number && TC_VEC_PUSH(map->ctx, &map->texts, (tc_source_text){table, key})) {
    *number = map->texts.count;
  }
  return number ? *number : 0;
}

void tc_source_map_set_text(tc_source_map *map, uint32_t number, tc_str value) {
  map->texts.items[number - 1].value =
      tc_arena_copy(map->ctx, &map->arena, tc_str_first(value, TC_MAX_SOURCE_TEXT_BYTES));
}

uint32_t tc_source_map_add_file(tc_source_map *map, tc_source_file file) {
  return TC_VEC_PUSH(map->ctx, &map->files, file) ? map->files.count : 0;
}

uint32_t tc_source_map_add_scope(tc_source_map *map, tc_source_scope scope) {
  if (scope.caller) scope.depth = map->scopes.items[scope.caller - 1].depth + 1;
  return TC_VEC_PUSH(map->ctx, &map->scopes, scope) ? map->scopes.count : 0;
}

void tc_source_map_complain(tc_source_map *map, const char *problem) {
  if (!map->problem) map->problem = problem;
}

// ---- The answer

// The binary may have been built on Windows.
static bool is_absolute(tc_str path) {
  bool has_drive = path.size > 2 && path.data[1] == ':' && (path.data[2] == '/' || path.data[2] == '\\');
  return has_drive || tc_str_starts_with(path, TC_STR("/")) || tc_str_starts_with(path, TC_STR("\\\\"));
}

static void put_file(const tc_source_map *map, tc_buf *out, const tc_source_file *file) {
  tc_nested path = tc_put_open(out, TC_ANSWER_FILE);
  size_t start = out->size;
  for (size_t index = 0; index < TC_COUNT_OF(file->parts); index++) {
    tc_str part = file->parts[index] ? map->texts.items[file->parts[index] - 1].value : TC_STR("");
    if (is_absolute(part)) out->size = start;
    if (part.size && out->size > start && out->data[out->size - 1] != '/') tc_buf_put_byte(out, '/');
    tc_buf_put(out, part);
  }
  tc_put_close(out, path);
}

static void put_place(const tc_source_map *map, tc_buf *out, const tc_source_place *place) {
  if (!place->scope && !place->file) return;
  tc_nested address = tc_put_open(out, TC_ANSWER_ADDRESS);
  tc_put_varint(out, place->order);
  // The innermost function is at the place's own line, and each further one at the call of the one before.
  tc_source_scope inner = {.caller = place->scope, .call_file = place->file, .call_line = place->line};
  do {
    tc_source_scope scope = inner.caller ? map->scopes.items[inner.caller - 1] : (tc_source_scope){0};
    tc_put_varint(out, scope.name);
    tc_put_varint(out, inner.call_file);
    tc_put_varint(out, inner.call_line);
    inner = scope;
  } while (inner.caller);
  tc_put_close(out, address);
}

tc_step tc_source_map_write(tc_source_map *map, tc_env *env) {
  tc_buf *out = &env->output;
  if (!map->has_written_problem) tc_text_put(out, "%s\n", map->problem ? map->problem : "");
  map->has_written_problem = true;
  while (!tc_env_output_is_full(env) && !tc_failed(map->ctx)) {
    if (map->written_texts < map->texts.count) {
      tc_put_bytes_field(out, TC_ANSWER_NAME, map->texts.items[map->written_texts++].value);
    } else if (map->written_files < map->files.count) {
      put_file(map, out, &map->files.items[map->written_files++]);
    } else if (map->written_places < map->places.count) {
      put_place(map, out, &map->places.items[map->written_places++]);
    } else {
      return TC_STEP_DONE;
    }
  }
  return TC_STEP_BUSY;
}
