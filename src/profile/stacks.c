#include "profile/stacks.h"

#include "base/numbers.h"
#include "fields.h"

const tc_anomaly TC_UNRESOLVED_SAMPLE = {"profile_sample_unresolved",
                                         "profile samples whose callstack is unknown, empty or too long, dropped"};

// A memo with this bit says that the entry did not resolve, and how many entries there were at the time.
static const uint32_t UNRESOLVED = 1U << 31;
// A longer name of a mapping is cut: no system allows such a path.
enum { MAX_PATH_BYTES = 8192 };
// Breakpad's module ids, which Chrome records, are text of this length.
enum { TEXT_BUILD_ID_BYTES = 33 };

typedef struct {
  tc_stacks *stacks;
  const tc_sequence *sequence;
  // NULL unless it has entries.
  const tc_sequence *own;
} lookup;

// A dump has one table for all kinds of string.
static uint32_t own_table_of(uint32_t table) {
  switch (table) {
    case PB_InternedData_callstacks: return PB_ProfilePacket_callstacks;
    case PB_InternedData_frames: return PB_ProfilePacket_frames;
    case PB_InternedData_mappings: return PB_ProfilePacket_mappings;
    default: return PB_ProfilePacket_strings;
  }
}

// What a sequence's entry means beside a dump's own tables holds for that dump only, so it is read through `copy`.
static tc_interned *find(const lookup *in, uint32_t table, uint64_t iid, tc_interned *copy) {
  tc_interned *shared = tc_sequence_find(in->sequence, table, iid);
  if (!in->own) return shared;
  tc_interned *own = tc_sequence_find(in->own, own_table_of(table), iid);
  if (own || !shared) return own;
  *copy = (tc_interned){shared->content, shared->text};
  return copy;
}

static bool resolve_string(const lookup *in, uint32_t table, uint64_t iid, uint32_t *string) {
  tc_interned copy, *entry = iid ? find(in, table, iid, &copy) : NULL;
  if (entry && !entry->memo) entry->memo = tc_catalog_intern(in->stacks->catalog, entry->text);
  *string = entry ? entry->memo : 0;
  return entry || !iid;
}

static bool append_path_parts(const lookup *in, const tc_field *field, tc_buf *path) {
  tc_values ids = tc_values_of(field, TC_WIRE_VARINT);
  for (uint64_t iid; tc_values_next(&ids, &iid);) {
    tc_interned copy, *part = find(in, PB_InternedData_mapping_paths, iid, &copy);
    if (!part || path->size > MAX_PATH_BYTES) return false;
    tc_buf_put_byte(path, '/');
    tc_buf_put(path, tc_str_first(part->text, MAX_PATH_BYTES));
  }
  return true;
}

static uint32_t read_mapping(const lookup *in, tc_str message) {
  tc_catalog *catalog = in->stacks->catalog;
  tc_mapping mapping = {0};
  tc_buf path = tc_buf_make(catalog->ctx);
  bool path_goes_on = true, is_known = true;
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_Mapping_build_id:
        is_known = resolve_string(in, PB_InternedData_build_ids, field.value, &mapping.build_id);
        break;
      case PB_Mapping_start: mapping.start = field.value; break;
      case PB_Mapping_end: mapping.end = field.value; break;
      case PB_Mapping_start_offset: mapping.start_offset = field.value; break;
      case PB_Mapping_exact_offset: mapping.exact_offset = field.value; break;
      case PB_Mapping_load_bias: mapping.load_bias = field.value; break;
      case PB_Mapping_path_string_ids: path_goes_on = path_goes_on && append_path_parts(in, &field, &path); break;
    }
  }
  tc_str name = tc_buf_view(&path);
  mapping.name = tc_catalog_intern(catalog, tc_str_skip(name, tc_str_starts_with(name, TC_STR("//"))));
  tc_buf_free(&path);
  if (!is_known) return 0;
  return tc_pool_add(catalog->ctx, &in->stacks->mappings, (tc_str){(const uint8_t *)&mapping, sizeof mapping});
}

// Reads an entry at its first use. One that fails is read again only when more entries have arrived.
TC_INLINE uint32_t resolve(const lookup *in, uint32_t table, uint64_t iid, uint32_t (*read)(const lookup *, tc_str)) {
  tc_interned copy, *entry = find(in, table, iid, &copy);
  if (!entry) return 0;
  if (entry->memo && entry->memo < UNRESOLVED) return entry->memo;
  uint32_t failure = UNRESOLVED | in->sequence->entries.count;
  if (entry->memo == failure || entry->content.size > TC_MAX_CALLSTACK_BYTES) return 0;
  uint32_t number = read(in, entry->content);
  entry->memo = number ? number : failure;
  return number;
}

TC_NOINLINE static uint32_t read_frame(const lookup *in, tc_str message) {
  tc_frame frame = {0};
  uint64_t mapping_iid = 0, name_iid = 0, file_iid = 0;
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_Frame_function_name_id: name_iid = field.value; break;
      case PB_Frame_mapping_id: mapping_iid = field.value; break;
      case PB_Frame_rel_pc: frame.rel_pc = field.value; break;
      case PB_Frame_source_path_iid: file_iid = field.value; break;
      case PB_Frame_line_number: frame.line = (uint32_t)field.value; break;
    }
  }
  frame.mapping =
      mapping_iid ? resolve(in, PB_InternedData_mappings, mapping_iid, read_mapping) : read_mapping(in, TC_STR(""));
  if (!frame.mapping || !resolve_string(in, PB_InternedData_function_names, name_iid, &frame.name) ||
      !resolve_string(in, PB_InternedData_source_paths, file_iid, &frame.file)) {
    return 0;
  }
  return tc_pool_add(in->stacks->catalog->ctx, &in->stacks->frames, (tc_str){(const uint8_t *)&frame, sizeof frame});
}

// Looking each frame up in the sequence's hash table took half the time of a big heap profile. Recorders count their
// iids up from 1, so an array not much longer than that table holds nearly all. NULL when out of memory.
static tc_frame_cache *frame_cache_of(const lookup *in) {
  tc_stacks *stacks = in->stacks;
  tc_ctx *ctx = stacks->catalog->ctx;
  while (stacks->caches.count <= in->sequence->index) {
    if (!TC_VEC_PUSH(ctx, &stacks->caches, (tc_frame_cache){0})) return NULL;
  }
  tc_frame_cache *cache = &stacks->caches.items[in->sequence->index];
  if (cache->generation != in->sequence->generation) cache->frames.count = 0;
  cache->generation = in->sequence->generation;
  while (cache->frames.count < (uint64_t)in->sequence->entries.count * 2) {
    if (!TC_VEC_PUSH(ctx, &cache->frames, 0)) return NULL;
  }
  return cache;
}

static uint32_t read_stack(const lookup *in, tc_str message) {
  tc_stacks *stacks = in->stacks;
  tc_ctx *ctx = stacks->catalog->ctx;
  tc_frame_cache *cache = frame_cache_of(in);
  if (!cache || !TC_VEC_RESERVE(ctx, &stacks->scratch, message.size)) return 0;
  uint32_t cached_count = in->own ? 0 : cache->frames.count;
  stacks->frames_visited += message.size;
  uint32_t depth = 0;
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number != PB_Callstack_frame_ids) continue;
    tc_values ids = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t iid; tc_values_next(&ids, &iid);) {
      uint32_t frame = iid < cached_count ? cache->frames.items[iid] : 0;
      if (!frame) {
        frame = resolve(in, PB_InternedData_frames, iid, read_frame);
        if (!frame) return 0;
        if (iid < cached_count) cache->frames.items[iid] = frame;
      }
      stacks->scratch.items[depth++] = frame;
    }
  }
  return tc_stacks_add(stacks, stacks->scratch.items, depth);
}

uint32_t tc_stacks_add(tc_stacks *stacks, const uint32_t *frames, uint32_t depth) {
  return tc_pool_add(stacks->catalog->ctx, &stacks->stacks, (tc_str){(const uint8_t *)frames, depth * sizeof *frames});
}

uint32_t tc_stacks_add_source_frame(tc_stacks *stacks, tc_str name, tc_str file, uint32_t line) {
  tc_catalog *catalog = stacks->catalog;
  tc_frame frame = {.mapping = read_mapping(&(lookup){stacks}, TC_STR("")), .line = line};
  frame.name = tc_catalog_intern(catalog, name);
  frame.file = tc_catalog_intern(catalog, file);
  return tc_pool_add(catalog->ctx, &stacks->frames, (tc_str){(const uint8_t *)&frame, sizeof frame});
}

uint32_t tc_stacks_resolve(tc_stacks *stacks, const tc_sequence *sequence, const tc_sequence *own, uint64_t iid) {
  lookup in = {stacks, sequence, own && own->entries.count ? own : NULL};
  return resolve(&in, PB_InternedData_callstacks, iid, read_stack);
}

void tc_stacks_resolve_frames(tc_stacks *stacks, const tc_sequence *sequence, tc_str interned_data) {
  lookup in = {stacks, sequence, NULL};
  TC_EACH_FIELD(entry, interned_data) {
    if (entry.number != PB_InternedData_frames) continue;
    resolve(&in, PB_InternedData_frames, tc_find_field(entry.bytes, PB_Frame_iid).value, read_frame);
  }
}

void tc_put_build_id(tc_buf *out, tc_str build_id) {
  if (build_id.size == TEXT_BUILD_ID_BYTES) {
    tc_buf_put(out, build_id);
    return;
  }
  for (size_t at = 0; at < build_id.size; at++) {
    uint8_t *room = tc_buf_reserve(out, TC_NUMBER_ROOM);
    if (room) tc_buf_commit(out, tc_print_hex(room, build_id.data[at], 2));
  }
}
