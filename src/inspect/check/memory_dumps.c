// Memory dumps: the v events that share an id. A process may spread its dump over several.
#include "inspect/check/memory_graph.h"
#include "inspect/check/parts.h"

// NO_LEVEL is that of an event that names none, which differs from a named one.
typedef enum { UNSET, NO_LEVEL, BACKGROUND, LIGHT, DETAILED } detail_level;

typedef struct {
  bool has_totals, has_regions, has_heaps;
  detail_level level;
  tc_location place;
} process_dump;

typedef struct {
  uint64_t source, target;
  bool is_ownership, is_retention;
  tc_location place;
} edge;

typedef struct {
  TC_VEC(process_dump) processes;
  tc_map index_by_process, dump_by_guid, attributes;
  TC_VEC(edge) edges;
  tc_memory_graph graph;
  tc_buf name;
} global_dump;

static void report(tc_check *check, tc_location place, const char *cause, tc_str example) {
  tc_check_report_many(check, TC_PROBLEM_memory_dump_parse_error, place, cause, example, 1);
}

void tc_check_memory_dump(tc_check *check, tc_check_entry *entry) {
  if (!entry->event.id.size || !entry->event.pid.size) {
    report(check, entry->facts.place, "a memory dump needs id and pid", entry->event.text);
    return;
  }
  entry->facts.group = tc_check_key(check, entry->event.id, 0);
  tc_check_keep(check, check->by_group, TC_GROUP_MEMORY_DUMP, &entry->facts, entry->event.text);
}

static bool is_first(tc_check *check, bool *has_one, tc_location place, tc_str key) {
  bool had_one = *has_one;
  *has_one = true;
  if (had_one) report(check, place, "a process's memory dump has this part twice", key);
  return !had_one;
}

static void add_totals(tc_check *check, tc_location place, tc_str totals) {
  if (!tc_json_get(totals, "is_peak_rss_resetable").size || tc_json_get(totals, "peak_resident_set_bytes").size) return;
  tc_check_report_many(check, TC_PROBLEM_memory_dump_parse_error, place,
                       "is_peak_rss_resetable needs peak_resident_set_bytes", totals, 2);
}

static void add_regions(tc_check *check, tc_location place, tc_str regions) {
  for (tc_json_children region = tc_json_children_of(regions); tc_json_next(&region);) {
    for (tc_json_children stat = tc_json_children_of(tc_json_get(region.value, "bs")); tc_json_next(&stat);) {
      if (!tc_is_among(stat.key, "pc pd sc sd pss sw"))
        report(check, place, "a region has an unknown byte stat", stat.key);
    }
  }
}

// Returns whether the viewer keeps any entry.
static bool add_heap(tc_check *check, tc_location place, uint32_t table, tc_str entries) {
  tc_json_children each = tc_json_children_of(entries);
  if (!tc_json_next(&each)) {
    report(check, place, "a heap dump has no entries", TC_STR(""));
    return false;
  }
  bool needs_frames = tc_json_get(each.value, "bt").size, has_types = tc_check_has_type_name(check, table, TC_STR(""));
  bool keeps_any = false;
  if (needs_frames && !has_types) return false;
  do {
    tc_str frame = tc_json_get(each.value, "bt"), type = tc_json_get(each.value, "type");
    if (frame.size ? !TC_IS_STRING(frame, "") && !tc_check_has_frame(check, table, frame) : needs_frames) {
      report(check, place, "a heap entry's stack frame is not defined", each.value);
    } else if (!type.size || tc_check_has_type_name(check, table, type)) {
      keeps_any = true;
    } else if (has_types) {
      report(check, place, "a heap entry's type is not defined", each.value);
    }
  } while (tc_json_next(&each));
  return keeps_any;
}

static void add_heaps(tc_check *check, process_dump *process, const tc_check_entry *entry, tc_str heaps) {
  tc_location place = entry->facts.place;
  uint32_t table = tc_check_frame_table(check, entry->event.pid);
  if (!tc_check_has_type_name(check, table, TC_STR("")))
    report(check, place, "a process with heap dumps has no type names", TC_STR(""));
  bool keeps_any = false;
  for (tc_json_children each = tc_json_children_of(heaps); tc_json_next(&each);)
    keeps_any |= add_heap(check, place, table, tc_json_get(each.value, "entries"));
  if (keeps_any || process->has_heaps) is_first(check, &process->has_heaps, place, TC_STR("heaps"));
}

static void merge_level(tc_check *check, detail_level *into, detail_level level, tc_location place) {
  if (*into && *into != level) report(check, place, "the levels of detail of a memory dump differ", TC_STR(""));
  *into = TC_MAX(*into, level);
}

static void add_level(tc_check *check, process_dump *process, tc_location place, tc_str name) {
  detail_level level = !name.size                         ? NO_LEVEL
                       : TC_IS_STRING(name, "background") ? BACKGROUND
                       : TC_IS_STRING(name, "light")      ? LIGHT
                       : TC_IS_STRING(name, "detailed")   ? DETAILED
                                                          : UNSET;
  if (level) {
    merge_level(check, &process->level, level, place);
  } else {
    report(check, place, "the level of detail is unknown", name);
  }
}

static double hex_number(tc_str value) {
  tc_str digits = tc_json_unquote(value);
  tc_take_prefix(&digits, TC_STR("0x"));
  double number = 0;
  for (size_t at = 0; at < digits.size && tc_hex_value(digits.data[at]) < 16; at++)
    number = number * 16 + tc_hex_value(digits.data[at]);
  return number;
}

static void add_attributes(tc_check *check, global_dump *self, uint32_t dump, tc_location place, tc_str attributes) {
  for (tc_json_children each = tc_json_children_of(attributes); tc_json_next(&each);) {
    tc_str type = tc_json_get(each.value, "type");
    bool is_scalar = TC_IS_STRING(type, "scalar");
    if (!is_scalar && !TC_IS_STRING(type, "string")) {
      report(check, place, "an attribute's type is unknown", each.key);
      continue;
    }
    uint32_t *is_known =
        tc_map_entry(check->ctx, &self->attributes, tc_str_hash(each.key, 0), (uint64_t)dump * 2 + is_scalar);
    if (!is_known) return;
    if (*is_known) {
      report(check, place, "an allocator dump has an attribute twice", each.key);
    } else if (is_scalar && tc_str_equals(each.key, TC_STR("size"))) {
      tc_allocator_dump *sized = tc_memory_graph_at(&self->graph, dump);
      sized->has_size = true;
      sized->size = hex_number(tc_json_get(each.value, "value"));
      if (!TC_IS_STRING(tc_json_get(each.value, "units"), "bytes"))
        report(check, place, "a size is not in bytes", each.value);
    }
    *is_known = true;
  }
}

static void add_allocator(tc_check *check, global_dump *self, uint32_t process, tc_location place, tc_str key,
                          tc_str value) {
  tc_str name = tc_json_text(tc_json_quoted_key(key), &self->name), guid = tc_json_get(value, "guid");
  uint32_t container = tc_take_prefix(&name, TC_STR("global/")) ? 0 : process;
  if (!guid.size) report(check, place, "an allocator dump has no guid", key);
  int64_t flags;
  bool is_weak = tc_decimal_scale(tc_json_unquote(tc_json_get(value, "flags")), 0, &flags) && (flags & 1);
  uint64_t guid_key = tc_check_key(check, guid, 0);
  uint32_t dump = tc_map_get(&self->dump_by_guid, guid_key, 0);
  if (dump != tc_memory_graph_find(check->ctx, &self->graph, container, name)) {
    report(check, place, dump ? "a guid stands for two allocator dumps" : "an allocator dump has two guids", key);
    return;
  }
  if (dump) {
    is_weak &= tc_memory_graph_at(&self->graph, dump)->is_weak;
  } else {
    dump = tc_memory_graph_add(check->ctx, &self->graph, container, name, place);
    if (!dump) return;
    if (guid.size) tc_map_set(check->ctx, &self->dump_by_guid, guid_key, 0, dump);
  }
  tc_memory_graph_at(&self->graph, dump)->is_weak = is_weak;
  tc_str attributes = tc_json_get(value, "attrs");
  if (!attributes.size) report(check, place, "an allocator dump has no attrs", key);
  add_attributes(check, self, dump, place, attributes);
}

static void add_edges(tc_check *check, global_dump *self, tc_location place, tc_str edges) {
  for (tc_json_children each = tc_json_children_of(edges); tc_json_next(&each);) {
    tc_str type = tc_json_get(each.value, "type");
    edge link = {tc_check_key(check, tc_json_get(each.value, "source"), 0),
                 tc_check_key(check, tc_json_get(each.value, "target"), 0), TC_IS_STRING(type, "ownership"),
                 TC_IS_STRING(type, "retention"), place};
    TC_VEC_PUSH(check->ctx, &self->edges, link);
  }
}

static void add(tc_check *check, void *state, const tc_check_entry *entry) {
  global_dump *self = state;
  tc_location place = entry->facts.place;
  uint32_t owner = tc_check_process(check, entry->event.pid);
  uint32_t *index = tc_map_entry(check->ctx, &self->index_by_process, owner, 0);
  if (!index || (!*index && !TC_VEC_PUSH(check->ctx, &self->processes, (process_dump){.place = place}))) return;
  if (!*index) *index = self->processes.count;
  process_dump *process = &self->processes.items[*index - 1];
  tc_str dumps = tc_json_get(entry->event.args, "dumps"), level = TC_STR("");
  if (!dumps.size) {
    tc_check_report(check,
                    tc_json_is_object(entry->event.args) ? TC_PROBLEM_memory_dump_parse_error : TC_PROBLEM_refusal,
                    entry, "a memory dump has no args.dumps");
    return;
  }
  self->name.ctx = check->ctx;
  for (tc_json_children part = tc_json_children_of(dumps); tc_json_next(&part);) {
    if (tc_str_equals(part.key, TC_STR("process_totals"))) {
      if (is_first(check, &process->has_totals, place, part.key)) add_totals(check, place, part.value);
    } else if (tc_str_equals(part.key, TC_STR("process_mmaps"))) {
      tc_str regions = tc_json_get(part.value, "vm_regions");
      if (regions.size && is_first(check, &process->has_regions, place, part.key)) add_regions(check, place, regions);
    } else if (tc_str_equals(part.key, TC_STR("heaps"))) {
      add_heaps(check, process, entry, part.value);
    } else if (tc_str_equals(part.key, TC_STR("level_of_detail"))) {
      level = part.value;
    } else if (tc_str_equals(part.key, TC_STR("allocators"))) {
      for (tc_json_children each = tc_json_children_of(part.value); each.is_object && tc_json_next(&each);)
        add_allocator(check, self, owner, place, each.key, each.value);
    } else if (tc_str_equals(part.key, TC_STR("allocators_graph"))) {
      add_edges(check, self, place, part.value);
    }
  }
  add_level(check, process, place, level);
}

static void follow_edge(tc_check *check, global_dump *self, const edge *link) {
  uint32_t source = tc_map_get(&self->dump_by_guid, link->source, 0),
           target = tc_map_get(&self->dump_by_guid, link->target, 0);
  if (!source || !target) {
    report(check, link->place, source ? "an edge's target is missing" : "an edge's source is missing", TC_STR(""));
    return;
  }
  tc_allocator_dump *owner = tc_memory_graph_at(&self->graph, source);
  if (link->is_ownership && !owner->owns) {
    owner->owns = target;
  } else if (!link->is_retention) {
    report(check, link->place, link->is_ownership ? "an allocator dump owns two others" : "an edge's type is unknown",
           tc_pool_get(&self->graph.names, owner->name));
  }
}

static void finish(tc_check *check, void *state) {
  global_dump *self = state;
  check->counts.globalMemoryDumps++;
  check->counts.processMemoryDumps += self->processes.count;
  detail_level level = UNSET;
  for (uint32_t index = 0; index < self->processes.count; index++) {
    const process_dump *process = &self->processes.items[index];
    detail_level implied = process->has_regions ? DETAILED : LIGHT;
    merge_level(check, &level, process->level > NO_LEVEL ? process->level : implied, process->place);
  }
  for (uint32_t index = 0; index < self->edges.count; index++) follow_edge(check, self, &self->edges.items[index]);
  tc_memory_graph_judge(check, &self->graph);
  self->processes.count = self->edges.count = 0;
  tc_map_free(check->ctx, &self->index_by_process);
  tc_map_free(check->ctx, &self->dump_by_guid);
  tc_map_free(check->ctx, &self->attributes);
}

const tc_group_judge tc_judge_memory_dump = {sizeof(global_dump), add, finish};
