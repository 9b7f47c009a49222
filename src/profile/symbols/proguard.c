#include "profile/symbols/proguard.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/pool.h"
#include "fields.h"
#include "profile/symbols/host_file.h"
#include "profile/text.h"
#include "wire/encode.h"

static const tc_anomaly EMPTY_MAP = {"map_without_class", "maps without a class", TC_CAVEAT};
static const tc_anomaly INCOMPLETE_MAP = {"map_incomplete", "maps that are cut short, used as far as they go"};

enum { BYTES_PER_STEP = 256 << 10 };

typedef struct {
  tc_str obfuscated_name, real_name;
  uint32_t order;
} java_field;

struct tc_proguard {
  tc_env *env;
  // The option's item for the map being read, or NULL after the last.
  const cJSON *map;
  tc_host_file file;
  bool has_map_ended;
  size_t bytes_since_pause;
  tc_pool obfuscated_classes;
  // Of the open class.
  tc_str obfuscated_name;
  tc_buf real_name, methods;
  tc_arena field_names;
  TC_VEC(java_field) fields;
  tc_buf class_message, text;
};

tc_proguard *tc_proguard_create(tc_env *env) {
  const cJSON *list = tc_option_take(&env->options, "proguardMaps");
  if (list && !cJSON_IsArray(list)) tc_option_refuse(&env->options, "proguardMaps", "a list");
  tc_proguard *maps = TC_NEW(env->ctx, tc_proguard);
  if (!maps) return NULL;
  maps->env = env;
  maps->map = list ? list->child : NULL;
  maps->real_name = maps->methods = maps->class_message = maps->text = tc_buf_make(env->ctx);
  tc_host_file_open(&maps->file, env, "maps", 0);
  return maps;
}

static void refuse(tc_proguard *maps, const char *problem) {
  tc_fail(maps->env->ctx, TC_MALFORMED, "%s, line %" PRIu64 ": %s", tc_text_member(maps->map, "name"),
          maps->file.line_number, problem);
}

static size_t find_blank(tc_str text) { return TC_MIN(tc_str_find(text, ' '), tc_str_find(text, '\t')); }
static bool is_word(tc_str text) { return text.size && find_blank(text) == text.size; }

// Takes digits off the front of `text`.
static bool take_number(tc_str *text, uint32_t *number) {
  size_t digits = tc_count_digits(*text);
  int64_t value;
  if (!tc_str_to_int(tc_str_first(*text, digits), &value) || value > UINT32_MAX) return false;
  *number = (uint32_t)value;
  *text = tc_str_skip(*text, digits);
  return true;
}

typedef struct {
  bool is_given;
  uint32_t first, last;
} line_range;

// Leaves the member open.
static tc_nested put_member(tc_buf *out, uint32_t number, tc_str obfuscated_name, tc_str real_name) {
  tc_nested member = tc_put_open(out, number);
  tc_put_bytes_field(out, PB_ObfuscatedMember_obfuscated_name, obfuscated_name);
  tc_put_bytes_field(out, PB_ObfuscatedMember_deobfuscated_name, real_name);
  return member;
}

// `signature` is NAME(ARGS)[:C[:D]].
static bool read_method(tc_proguard *maps, tc_str signature, tc_str obfuscated_name, line_range obfuscated) {
  tc_str name = tc_str_split(&signature, '(');
  if (!name.size || tc_str_find(signature, ')') == signature.size) return false;
  tc_str_split(&signature, ')');
  line_range source = {.is_given = tc_take_prefix(&signature, TC_STR(":"))};
  if (source.is_given && !take_number(&signature, &source.first)) return false;
  source.last = source.first;
  if ((tc_take_prefix(&signature, TC_STR(":")) && !take_number(&signature, &source.last)) || signature.size)
    return false;

  if (tc_str_find(name, '.') == name.size) name = tc_text_join(&maps->text, tc_buf_view(&maps->real_name), ".", name);
  tc_nested method = put_member(&maps->methods, PB_ObfuscatedClass_obfuscated_methods, obfuscated_name, name);
  if (obfuscated.is_given) {
    tc_put_varint_field(&maps->methods, PB_ObfuscatedMember_obfuscated_line_start, obfuscated.first);
    tc_put_varint_field(&maps->methods, PB_ObfuscatedMember_obfuscated_line_end, obfuscated.last);
  }
  if (source.is_given) {
    tc_put_varint_field(&maps->methods, PB_ObfuscatedMember_source_line_start, source.first);
    tc_put_varint_field(&maps->methods, PB_ObfuscatedMember_source_line_end, source.last);
  }
  tc_put_close(&maps->methods, method);
  return true;
}

// `declaration` is what stands before the arrow.
static bool read_member(tc_proguard *maps, tc_str declaration, tc_str obfuscated_name) {
  tc_ctx *ctx = maps->env->ctx;
  line_range range = {0};
  range.is_given = take_number(&declaration, &range.first);
  if (range.is_given && !(tc_take_prefix(&declaration, TC_STR(":")) && take_number(&declaration, &range.last) &&
                          tc_take_prefix(&declaration, TC_STR(":")))) {
    return false;
  }
  tc_str name = tc_trim(tc_str_skip(declaration, find_blank(declaration)));
  if (!obfuscated_name.size) return false;
  if (tc_str_find(name, '(') < name.size) return read_method(maps, name, obfuscated_name, range);
  if (range.is_given || !is_word(name) || !is_word(obfuscated_name)) return false;
  java_field field = {tc_arena_copy(ctx, &maps->field_names, obfuscated_name),
                      tc_arena_copy(ctx, &maps->field_names, name), maps->fields.count};
  TC_VEC_PUSH(ctx, &maps->fields, field);
  return true;
}

static int compare_fields(const void *left, const void *right) {
  const java_field *a = left, *b = right;
  int order = tc_text_compare(a->obfuscated_name, b->obfuscated_name);
  return order ? order : (a->order > b->order) - (a->order < b->order);
}

// Returns whether a class was open. It is then in `event`.
static bool close_class(tc_proguard *maps, tc_proguard_event *event) {
  if (!maps->obfuscated_name.size) return false;
  tc_buf *message = &maps->class_message;
  message->size = 0;
  tc_put_bytes_field(message, PB_ObfuscatedClass_obfuscated_name, maps->obfuscated_name);
  tc_put_bytes_field(message, PB_ObfuscatedClass_deobfuscated_name, tc_buf_view(&maps->real_name));
  if (maps->fields.count) qsort(maps->fields.items, maps->fields.count, sizeof(java_field), compare_fields);
  for (uint32_t index = 0; index < maps->fields.count; index++) {
    const java_field *field = &maps->fields.items[index];
    tc_put_close(message,
                 put_member(message, PB_ObfuscatedClass_obfuscated_members, field->obfuscated_name, field->real_name));
  }
  tc_buf_put(message, tc_buf_view(&maps->methods));
  *event = (tc_proguard_event){.kind = TC_PROGUARD_CLASS,
                               .package = tc_str_of(tc_text_member(maps->map, "packageName")),
                               .obfuscated_name = maps->obfuscated_name,
                               .message = tc_buf_view(message)};
  maps->obfuscated_name.size = maps->real_name.size = maps->methods.size = maps->fields.count = 0;
  tc_arena_reset(maps->env->ctx, &maps->field_names);
  return true;
}

static void open_class(tc_proguard *maps, tc_str real_name, tc_str obfuscated_name) {
  if (!tc_drop_suffix(&obfuscated_name, TC_STR(":")) || !is_word(real_name) || !is_word(obfuscated_name)) {
    refuse(maps, "expected a class of a ProGuard or R8 map, as in \"com.example.Real -> a.b:\"");
    return;
  }
  uint32_t known = maps->obfuscated_classes.strings.count;
  uint32_t id = tc_pool_add(maps->env->ctx, &maps->obfuscated_classes, obfuscated_name);
  if (id <= known) refuse(maps, "an earlier class has the same obfuscated name");
  maps->obfuscated_name = tc_pool_get(&maps->obfuscated_classes, id);
  tc_buf_put(&maps->real_name, real_name);
}

// Returns whether the line ended a class, which is then in `event`.
static bool read_line(tc_proguard *maps, tc_str line, tc_proguard_event *event) {
  tc_str content = tc_trim(line);
  if (!content.size || content.data[0] == '#') return false;
  if (tc_str_find(content, 0) < content.size) refuse(maps, "this is UTF-16 or binary data, and a map must be UTF-8");
  size_t arrow = tc_str_search(content, TC_STR("->"));
  tc_str left = tc_trim(tc_str_first(content, arrow)), right = tc_trim(tc_str_skip(content, arrow + 2));
  if (content.data == line.data) {
    bool has_closed = close_class(maps, event);
    open_class(maps, left, right);
    return has_closed;
  }
  if (!maps->obfuscated_name.size) refuse(maps, "a member comes before any class");
  if (!read_member(maps, left, right)) {
    refuse(maps, "expected a field or a method, as in \"int count -> a\" or \"1:2:void run():10:11 -> b\"");
  }
  return false;
}

static tc_proguard_event end_map(tc_proguard *maps) {
  tc_ctx *ctx = maps->env->ctx;
  const char *name = tc_text_member(maps->map, "name");
  if (!maps->obfuscated_classes.strings.count) tc_tell(ctx, &EMPTY_MAP, "%s holds no class", name);
  if (maps->file.text && tc_input_is_incomplete(maps->file.text))
    tc_tell(ctx, &INCOMPLETE_MAP, "%s is incomplete", name);
  tc_proguard_event event = {.kind = TC_PROGUARD_END_OF_MAP,
                             .package = tc_str_of(tc_text_member(maps->map, "packageName"))};
  tc_pool_free(ctx, &maps->obfuscated_classes);
  tc_host_file_open(&maps->file, maps->env, "maps", maps->file.index + 1);
  maps->map = maps->map->next;
  maps->has_map_ended = false;
  return event;
}

tc_proguard_event tc_proguard_next(tc_proguard *maps) {
  tc_proguard_event event = {TC_PROGUARD_STEP, maps->map ? TC_STEP_BUSY : TC_STEP_DONE};
  if (!maps->map) return event;
  tc_host_file_resume(&maps->file);
  while (!maps->has_map_ended) {
    if (tc_failed(maps->env->ctx) || maps->bytes_since_pause > BYTES_PER_STEP) {
      maps->bytes_since_pause = 0;
      return event;
    }
    tc_str line;
    switch (tc_host_file_line(&maps->file, &line)) {
      case TC_LINE_READY:
        maps->bytes_since_pause += line.size + 1;
        if (read_line(maps, line, &event)) return event;
        break;
      case TC_LINE_PAUSE:
        return (tc_proguard_event){TC_PROGUARD_STEP, maps->file.is_asking ? TC_STEP_ASK : TC_STEP_BUSY};
      case TC_LINE_ENDED: maps->has_map_ended = true; break;
    }
  }
  return close_class(maps, &event) ? event : end_map(maps);
}
