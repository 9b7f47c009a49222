// Compiled for size.
#include "input/perfetto/memory_dumps.h"

#include "base/json_text.h"
#include "fields.h"
#include "input/records.h"
#include "timeline/args/args.h"

#define SNAPSHOT(name) PB_MemoryTrackerSnapshot_ProcessSnapshot_##name

enum { TOTALS, ALLOCATORS, EDGES, REGIONS, SECTION_COUNT };

// Each section holds its items, each with a comma after it.
typedef struct {
  int32_t pid;
  tc_buf sections[SECTION_COUNT];
} process_dump;

static const tc_anomaly MAPS_ALONE = {
    "smaps_without_dump", "memory maps (smaps_packet) that are part of no Chrome memory dump, left out", TC_CAVEAT};

struct tc_memory_dumps {
  tc_trace *trace;
  tc_sink sink;
  tc_map process_by_pid;
  uint64_t count;
  // The dump that is being gathered.
  int64_t ts_ns;
  bool has_snapshot;
  uint64_t map_count;
  uint64_t level_of_detail;
  TC_VEC(process_dump) processes;
  tc_map dump_by_pid, global_attributes;
};

tc_memory_dumps *tc_memory_dumps_create(tc_trace *trace, const tc_sink *sink) {
  tc_memory_dumps *dumps = TC_NEW(trace->ctx, tc_memory_dumps);
  if (dumps) *dumps = (tc_memory_dumps){.trace = trace, .sink = *sink};
  return dumps;
}

static void forget_dump(tc_memory_dumps *dumps) {
  for (; dumps->processes.count; dumps->processes.count--) {
    for (int section = 0; section < SECTION_COUNT; section++)
      tc_buf_free(&TC_VEC_LAST(&dumps->processes).sections[section]);
  }
  tc_map_free(dumps->trace->ctx, &dumps->dump_by_pid);
  tc_map_free(dumps->trace->ctx, &dumps->global_attributes);
  dumps->has_snapshot = false;
}

void tc_memory_dumps_destroy(tc_memory_dumps *dumps) {
  if (!dumps) return;
  forget_dump(dumps);
  TC_VEC_FREE(dumps->trace->ctx, &dumps->processes);
  tc_map_free(dumps->trace->ctx, &dumps->process_by_pid);
  tc_free(dumps->trace->ctx, dumps);
}

// NULL when out of memory.
static tc_buf *sections_of(tc_memory_dumps *dumps, uint64_t pid) {
  tc_buf empty = tc_buf_make(dumps->trace->ctx);
  uint32_t *number = tc_map_entry(empty.ctx, &dumps->dump_by_pid, (uint32_t)pid, 0);
  if (!number) return NULL;
  if (!*number &&
      !TC_VEC_PUSH(empty.ctx, &dumps->processes, (process_dump){(int32_t)pid, {empty, empty, empty, empty}}))
    return NULL;
  if (!*number) *number = dumps->processes.count;
  return dumps->processes.items[*number - 1].sections;
}

// "key":"hex",
static void put_hex_member(tc_buf *out, const char *key, uint64_t value) {
  tc_json_put_string(out, tc_str_of(key));
  TC_BUF_PUT(out, ":\"");
  tc_buf_put_hex(out, value);
  TC_BUF_PUT(out, "\",");
}

static void put_kb_member(tc_buf *out, const char *key, tc_str message, uint32_t number) {
  put_hex_member(out, key, tc_find_field(message, number).value * 1024);
}

// Closes an object or array in place of the comma after its last item.
static void close_with(tc_buf *out, const char *closer) {
  if (out->size && out->data[out->size - 1] == ',') out->size--;
  tc_buf_put(out, tc_str_of(closer));
}

static void put_attribute(tc_memory_dumps *dumps, tc_buf *out, tc_str node_name, tc_str name, const tc_field *value,
                          bool is_count) {
  if (tc_str_starts_with(node_name, TC_STR("global/"))) {
    uint64_t seed = out->ctx->host.hash_seed;
    uint32_t *uses =
        tc_map_entry(out->ctx, &dumps->global_attributes, tc_str_hash(node_name, seed), tc_str_hash(name, seed));
    if (!uses || (*uses)++) return;
  }
  tc_json_put_string(out, name);
  if (value->type == TC_WIRE_BYTES) {
    TC_BUF_PUT(out, ":{\"type\":\"string\",\"units\":\"\",\"value\":");
    tc_json_put_string(out, value->bytes);
  } else {
    TC_BUF_PUT(out, ":{\"type\":\"scalar\",\"units\":");
    tc_buf_put(out, is_count ? TC_STR("\"objects\",") : TC_STR("\"bytes\","));
    put_hex_member(out, "value", value->value);
  }
  close_with(out, "},");
}

static void put_node(tc_memory_dumps *dumps, tc_buf *out, tc_str node) {
  tc_str name = tc_find_field(node, SNAPSHOT(MemoryNode_absolute_name)).bytes;
  tc_field size = tc_find_field(node, SNAPSHOT(MemoryNode_size_bytes));
  tc_json_put_string(out, name);
  TC_BUF_PUT(out, ":{");
  put_hex_member(out, "guid", tc_find_field(node, SNAPSHOT(MemoryNode_id)).value);
  if (tc_find_field(node, SNAPSHOT(MemoryNode_weak)).value) TC_BUF_PUT(out, "\"flags\":1,");
  TC_BUF_PUT(out, "\"attrs\":{");
  if (size.number) put_attribute(dumps, out, name, TC_STR("size"), &size, false);
  TC_EACH_FIELD(entry, node) {
    if (entry.number != SNAPSHOT(MemoryNode_entries)) continue;
    tc_str key = tc_find_field(entry.bytes, SNAPSHOT(MemoryNode_MemoryNodeEntry_name)).bytes;
    tc_field value = tc_find_field(entry.bytes, SNAPSHOT(MemoryNode_MemoryNodeEntry_value_uint64));
    if (!value.number) value = tc_find_field(entry.bytes, SNAPSHOT(MemoryNode_MemoryNodeEntry_value_string));
    uint64_t units = tc_find_field(entry.bytes, SNAPSHOT(MemoryNode_MemoryNodeEntry_units)).value;
    if (!value.number || (size.number && tc_str_equals(key, TC_STR("size")))) continue;
    put_attribute(dumps, out, name, key, &value, units == SNAPSHOT(MemoryNode_MemoryNodeEntry_Units_COUNT));
  }
  close_with(out, "}},");
}

static void put_edge(tc_buf *out, tc_str edge) {
  tc_buf_put_byte(out, '{');
  put_hex_member(out, "source", tc_find_field(edge, SNAPSHOT(MemoryEdge_source_id)).value);
  put_hex_member(out, "target", tc_find_field(edge, SNAPSHOT(MemoryEdge_target_id)).value);
  TC_BUF_PUT(out, "\"importance\":");
  tc_buf_put_uint(out, (uint32_t)tc_find_field(edge, SNAPSHOT(MemoryEdge_importance)).value);
  TC_BUF_PUT(out, ",\"type\":\"ownership\"},");
}

static void add_snapshot(tc_memory_dumps *dumps, tc_str snapshot) {
  dumps->has_snapshot = true;
  dumps->level_of_detail = tc_find_field(snapshot, PB_MemoryTrackerSnapshot_level_of_detail).value;
  TC_EACH_FIELD(process, snapshot) {
    if (process.number != PB_MemoryTrackerSnapshot_process_memory_dumps) continue;
    tc_buf *sections = sections_of(dumps, tc_find_field(process.bytes, SNAPSHOT(pid)).value);
    if (!sections) return;
    TC_EACH_FIELD(field, process.bytes) {
      if (field.number == SNAPSHOT(allocator_dumps)) put_node(dumps, &sections[ALLOCATORS], field.bytes);
      if (field.number == SNAPSHOT(memory_edges)) put_edge(&sections[EDGES], field.bytes);
    }
  }
}

static void add_totals(tc_memory_dumps *dumps, tc_str process) {
  tc_buf *sections = sections_of(dumps, tc_find_field(process, PB_ProcessStats_Process_pid).value);
  if (!sections) return;
  tc_buf *out = &sections[TOTALS];
  out->size = 0;
  TC_EACH_FIELD(field, process) {
    if (field.number == PB_ProcessStats_Process_chrome_private_footprint_kb)
      put_hex_member(out, "private_footprint_bytes", field.value * 1024);
    if (field.number == PB_ProcessStats_Process_chrome_peak_resident_set_kb)
      put_hex_member(out, "peak_resident_set_size", field.value * 1024);
    if (field.number != PB_ProcessStats_Process_is_peak_rss_resettable) continue;
    TC_BUF_PUT(out, "\"is_peak_rss_resettable\":");
    tc_buf_put(out, field.value ? TC_STR("true,") : TC_STR("false,"));
  }
}

static void put_region(tc_buf *out, tc_str region) {
  TC_BUF_PUT(out, "{\"mf\":");
  tc_json_put_string(out, tc_find_field(region, PB_SmapsEntry_file_name).bytes);
  TC_BUF_PUT(out, ",\"pf\":");
  tc_buf_put_uint(out, (uint32_t)tc_find_field(region, PB_SmapsEntry_protection_flags).value);
  tc_buf_put_byte(out, ',');
  put_hex_member(out, "sa", tc_find_field(region, PB_SmapsEntry_start_address).value);
  put_kb_member(out, "sz", region, PB_SmapsEntry_size_kb);
  TC_BUF_PUT(out, "\"bs\":{");
  put_kb_member(out, "pc", region, PB_SmapsEntry_private_clean_resident_kb);
  put_kb_member(out, "pd", region, PB_SmapsEntry_private_dirty_kb);
  put_kb_member(out, "sc", region, PB_SmapsEntry_shared_clean_resident_kb);
  put_kb_member(out, "sd", region, PB_SmapsEntry_shared_dirty_resident_kb);
  put_kb_member(out, "pss", region, PB_SmapsEntry_proportional_resident_kb);
  put_kb_member(out, "sw", region, PB_SmapsEntry_swap_kb);
  close_with(out, "}},");
}

static void add_maps(tc_memory_dumps *dumps, tc_str smaps) {
  dumps->map_count++;
  tc_buf *sections = sections_of(dumps, tc_find_field(smaps, PB_SmapsPacket_pid).value);
  TC_EACH_FIELD(field, smaps) {
    if (sections && field.number == PB_SmapsPacket_entries) put_region(&sections[REGIONS], field.bytes);
  }
}

void tc_memory_dumps_add(tc_memory_dumps *dumps, const tc_record *record) {
  if (!dumps->sink.json_only) return;
  if (record->ts_ns != dumps->ts_ns) tc_memory_dumps_flush(dumps);
  dumps->ts_ns = record->ts_ns;
  (record->kind == TC_RECORD_MEMORY_SNAPSHOT ? add_snapshot
   : record->kind == TC_RECORD_MEMORY_TOTALS ? add_totals
                                             : add_maps)(dumps, record->bytes);
}

static void put_process(const tc_memory_dumps *dumps, const process_dump *process, tc_buf *out) {
  static const char *const LEVELS[] = {"detailed", "light", "background"};
  static const char *const BRACKETS[SECTION_COUNT][2] = {[TOTALS] = {"\"process_totals\":{", "},"},
                                                         [ALLOCATORS] = {"\"allocators\":{", "},"},
                                                         [EDGES] = {"\"allocators_graph\":[", "],"},
                                                         [REGIONS] = {"\"process_mmaps\":{\"vm_regions\":[", "]},"}};
  TC_BUF_PUT(out, "{\"dumps\":{\"level_of_detail\":");
  tc_json_put_string(out, tc_str_of(LEVELS[dumps->level_of_detail < TC_COUNT_OF(LEVELS) ? dumps->level_of_detail : 0]));
  tc_buf_put_byte(out, ',');
  for (int section = 0; section < SECTION_COUNT; section++) {
    if (!process->sections[section].size) continue;
    tc_buf_put(out, tc_str_of(BRACKETS[section][0]));
    tc_buf_put(out, tc_buf_view(&process->sections[section]));
    close_with(out, BRACKETS[section][1]);
  }
  close_with(out, "}}");
}

// The last process with the pid, or TC_NONE.
static uint32_t process_of(tc_memory_dumps *dumps, int32_t pid) {
  const tc_identities *ids = &dumps->trace->identities;
  for (uint32_t index = dumps->process_by_pid.count ? ids->processes.count : 0; index < ids->processes.count; index++) {
    tc_map_set(dumps->trace->ctx, &dumps->process_by_pid, (uint32_t)ids->processes.items[index].pid,
               ids->processes.items[index].machine, index + 1);
  }
  return tc_map_get(&dumps->process_by_pid, (uint32_t)pid, dumps->trace->machine) - 1;
}

void tc_memory_dumps_flush(tc_memory_dumps *dumps) {
  tc_buf json = tc_buf_make(dumps->trace->ctx), args = json;
  dumps->count += dumps->has_snapshot;
  if (!dumps->has_snapshot) tc_count_many(dumps->trace->ctx, &MAPS_ALONE, dumps->map_count);
  dumps->map_count = 0;
  for (uint32_t index = 0; dumps->has_snapshot && index < dumps->processes.count; index++) {
    const process_dump *process = &dumps->processes.items[index];
    json.size = args.size = 0;
    put_process(dumps, process, &json);
    tc_args_from_json(&args, tc_buf_view(&json));
    tc_json_only_event dump = {
        .end.is_missing = true, .phase = 'v', .id_kind = TC_ID_PLAIN, .has_own_pid = true, .own_pid = process->pid};
    uint32_t owner = process_of(dumps, process->pid);
    if (owner != TC_NONE) dump.own_pid = tc_shown_pid(&dumps->trace->identities.processes.items[owner]);
    dump.event = (tc_slice){.start.ts_ns = dumps->ts_ns,
                            .place = tc_place_of(dumps->trace, TC_NONE, TC_NONE, owner),
                            .name = {TC_STR("periodic_interval"), 0},
                            .category = {TC_STR("disabled-by-default-memory-infra"), 0},
                            .cookie.value = dumps->count,
                            .args = tc_buf_view(&args)};
    dumps->sink.json_only(dumps->sink.self, &dump);
  }
  tc_buf_free(&json);
  tc_buf_free(&args);
  forget_dump(dumps);
}
