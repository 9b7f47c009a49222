#include "profile/symbols/deobfuscation.h"

#include <stdlib.h>

#include "fields.h"
#include "profile/symbols/packages.h"
#include "profile/text.h"

// The subkeys of newest_entry.
enum { CLASS, METHOD };

typedef struct {
  // The entry before this one with the same obfuscated name.
  uint32_t earlier;
  uint32_t package;
  // Counts the classes added, from 1.
  uint32_t of_class;
  uint32_t real_name;
  uint32_t first_line, last_line, first_source_line, last_source_line;
  bool has_range, has_source_line;
} entry;

struct tc_deobfuscation {
  tc_catalog *catalog;
  tc_map newest_entry, package_by_path;
  TC_VEC(entry) entries;
  uint32_t class_count;
  tc_buf text;
  TC_VEC(tc_line) lines;
  TC_VEC(tc_str) candidates;
};

tc_deobfuscation *tc_deobfuscation_create(tc_catalog *catalog) {
  tc_deobfuscation *names = TC_NEW(catalog->ctx, tc_deobfuscation);
  if (names) *names = (tc_deobfuscation){.catalog = catalog, .text = tc_buf_make(catalog->ctx)};
  return names;
}

static void add_entry(tc_deobfuscation *names, uint32_t name, uint32_t kind, entry added) {
  uint32_t *newest = tc_map_entry(names->catalog->ctx, &names->newest_entry, name, kind);
  if (!newest) return;
  added.earlier = *newest;
  if (TC_VEC_PUSH(names->catalog->ctx, &names->entries, added)) *newest = names->entries.count;
}

typedef struct {
  tc_str obfuscated_name, real_name;
  uint32_t package;
  bool is_late;
} class_header;

static void add_method(tc_deobfuscation *names, const class_header *of, tc_str message) {
  tc_catalog *catalog = names->catalog;
  entry method = {.package = of->package, .of_class = names->class_count, .last_line = UINT32_MAX};
  tc_str obfuscated_name = TC_STR(""), real_name = TC_STR("");
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_ObfuscatedMember_obfuscated_name: obfuscated_name = field.bytes; break;
      case PB_ObfuscatedMember_deobfuscated_name: real_name = field.bytes; break;
      case PB_ObfuscatedMember_obfuscated_line_start: method.first_line = (uint32_t)field.value; break;
      case PB_ObfuscatedMember_obfuscated_line_end: method.last_line = (uint32_t)field.value; break;
      case PB_ObfuscatedMember_source_line_start:
        method.first_source_line = (uint32_t)field.value;
        method.has_source_line = true;
        break;
      case PB_ObfuscatedMember_source_line_end: method.last_source_line = (uint32_t)field.value; break;
    }
  }
  method.has_range = method.first_line || method.last_line != UINT32_MAX;
  tc_str key = tc_text_join(&names->text, of->obfuscated_name, ".", obfuscated_name);
  uint32_t name = of->is_late ? tc_pool_find(catalog->ctx, &catalog->strings, key) : tc_catalog_intern(catalog, key);
  if (!name || !real_name.size) return;
  if (tc_str_find(real_name, '.') == real_name.size) {
    real_name = tc_text_join(&names->text, of->real_name, ".", real_name);
  }
  method.real_name = tc_catalog_intern(catalog, real_name);
  add_entry(names, name, METHOD, method);
}

static void add_class(tc_deobfuscation *names, tc_str package, tc_str message, bool is_late) {
  // A class file cannot hold a longer name, and each method repeats it.
  const size_t max_name_bytes = 65535;
  class_header header = {tc_find_field(message, PB_ObfuscatedClass_obfuscated_name).bytes,
                         tc_find_field(message, PB_ObfuscatedClass_deobfuscated_name).bytes,
                         tc_catalog_intern(names->catalog, package), is_late};
  if (!header.real_name.size) header.real_name = header.obfuscated_name;
  header.obfuscated_name = tc_str_first(header.obfuscated_name, max_name_bytes);
  header.real_name = tc_str_first(header.real_name, max_name_bytes);
  entry class = {.package = header.package,
                 .of_class = ++names->class_count,
                 .real_name = tc_catalog_intern(names->catalog, header.real_name)};
  add_entry(names, tc_catalog_intern(names->catalog, header.obfuscated_name), CLASS, class);
  TC_EACH_FIELD(field, message) {
    if (field.number == PB_ObfuscatedClass_obfuscated_methods) add_method(names, &header, field.bytes);
  }
}

void tc_deobfuscation_add_packet(tc_deobfuscation *names, const tc_packet *packet) {
  for (const tc_payload *payload = packet->payloads; payload < packet->payloads + packet->payload_count; payload++) {
    if (payload->number != PB_TracePacket_deobfuscation_mapping) continue;
    tc_str package = tc_find_field(payload->bytes, PB_DeobfuscationMapping_package_name).bytes;
    TC_EACH_FIELD(field, payload->bytes) {
      if (field.number == PB_DeobfuscationMapping_obfuscated_classes) add_class(names, package, field.bytes, false);
    }
  }
}

void tc_deobfuscation_add_late_class(tc_deobfuscation *names, tc_str package, tc_str obfuscated_class) {
  add_class(names, package, obfuscated_class, true);
}

uint32_t tc_deobfuscation_package(tc_deobfuscation *names, uint32_t path, uint32_t pid) {
  tc_catalog *catalog = names->catalog;
  // Stored plus 1.
  uint32_t *known = names->entries.count ? tc_map_entry(catalog->ctx, &names->package_by_path, path, 0) : NULL;
  if (!known) return 0;
  tc_str text = tc_catalog_string(catalog, path);
  if (tc_str_starts_with(text, TC_STR("/memfd:"))) return TC_EVERY_PACKAGE;
  if (!*known) *known = tc_catalog_intern(catalog, tc_package_of_path(text)) + 1;
  return *known > 1 ? *known - 1 : tc_catalog_process_package(catalog, pid);
}

static const entry *entry_at(const tc_deobfuscation *names, uint32_t number) {
  return number ? &names->entries.items[number - 1] : NULL;
}

static const entry *find_newest(const tc_deobfuscation *names, uint32_t name, uint32_t kind, uint32_t package) {
  const entry *found = name ? entry_at(names, tc_map_get(&names->newest_entry, name, kind)) : NULL;
  while (found && found->package && package != TC_EVERY_PACKAGE && found->package != package) {
    found = entry_at(names, found->earlier);
  }
  return found;
}

static const entry *earlier_in_class(const tc_deobfuscation *names, const entry *method) {
  const entry *earlier = entry_at(names, method->earlier);
  return earlier && earlier->of_class == method->of_class ? earlier : NULL;
}

uint32_t tc_deobfuscate_class(tc_deobfuscation *names, uint32_t name, uint32_t package) {
  tc_catalog *catalog = names->catalog;
  tc_str whole = tc_catalog_string(catalog, name), inner = whole;
  if (tc_str_ends_with(inner, TC_STR(">")) && tc_take_prefix(&inner, TC_STR("java.lang.Class<"))) inner.size--;
  while (tc_drop_suffix(&inner, TC_STR("[]"))) continue;
  const entry *class = find_newest(names, tc_pool_find(catalog->ctx, &catalog->strings, inner), CLASS,
                                   package ? package : TC_EVERY_PACKAGE);
  if (!class) return name;
  tc_text_join(&names->text, tc_str_between(whole.data, inner.data), "", tc_catalog_string(catalog, class->real_name));
  tc_buf_put(&names->text, tc_str_between(inner.data + inner.size, whole.data + whole.size));
  return tc_catalog_intern(catalog, tc_buf_view(&names->text));
}

static uint32_t source_line(const entry *method, uint32_t line) {
  // A map leaves the source range out where the lines have not moved.
  if (!method->has_source_line) return line;
  bool spans_lines = method->has_range && method->last_source_line > method->first_source_line;
  return method->first_source_line + (spans_lines ? line - method->first_line : 0);
}

tc_lines tc_deobfuscate_line(tc_deobfuscation *names, uint32_t name, uint32_t package, uint32_t line) {
  names->lines.count = 0;
  const entry *newest = find_newest(names, name, METHOD, package);
  bool is_alone = newest && !earlier_in_class(names, newest);
  for (const entry *method = newest; method; method = earlier_in_class(names, method)) {
    // Several methods without ranges are overloads, of which none is inlined in another.
    if (line < method->first_line || line > method->last_line || !(method->has_range || is_alone)) continue;
    if (names->lines.count == TC_MAX_SYMBOL_LINES) break;
    TC_VEC_PUSH(names->catalog->ctx, &names->lines, (tc_line){method->real_name, 0, source_line(method, line)});
  }
  tc_line *lines = names->lines.items;
  for (uint32_t index = 0, count = names->lines.count; index < count / 2; index++) {
    tc_line outer = lines[index];
    lines[index] = lines[count - 1 - index];
    lines[count - 1 - index] = outer;
  }
  return (tc_lines){lines, names->lines.count};
}

static int compare_candidates(const void *a, const void *b) {
  return tc_text_compare(*(const tc_str *)a, *(const tc_str *)b);
}

uint32_t tc_deobfuscate_method(tc_deobfuscation *names, uint32_t name, uint32_t package) {
  tc_catalog *catalog = names->catalog;
  names->candidates.count = 0;
  for (const entry *method = find_newest(names, name, METHOD, package); method;
       method = earlier_in_class(names, method)) {
    TC_VEC_PUSH(catalog->ctx, &names->candidates, tc_catalog_string(catalog, method->real_name));
  }
  if (!names->candidates.count) return 0;
  tc_str *candidates = names->candidates.items;
  qsort(candidates, names->candidates.count, sizeof *candidates, compare_candidates);
  names->text.size = 0;
  for (uint32_t index = 0; index < names->candidates.count; index++) {
    if (index && candidates[index].data == candidates[index - 1].data) continue;
    if (index) tc_text_put(&names->text, " | ");
    tc_buf_put(&names->text, candidates[index]);
  }
  return tc_catalog_intern(catalog, tc_buf_view(&names->text));
}
