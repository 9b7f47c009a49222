#include "input/perfetto/lookups.h"

void tc_lookup_set(tc_trace *trace, tc_lookup_table table, uint32_t scope, uint64_t key, tc_str name) {
  trace->lookup_tables |= 1U << table;
  tc_map_set(trace->ctx, &trace->lookups, key, (uint64_t)scope << 8 | table, tc_trace_intern(trace, name));
}

uint32_t tc_lookup(const tc_trace *trace, tc_lookup_table table, uint32_t scope, uint64_t key) {
  return tc_map_get(&trace->lookups, key, (uint64_t)scope << 8 | table);
}

tc_text tc_lookup_rename(const tc_trace *trace, tc_lookup_table table, tc_text name) {
  if (!tc_lookup_has(trace, table)) return name;
  uint32_t id = name.id ? name.id : tc_pool_find(trace->ctx, &trace->strings, name.str);
  uint32_t renamed = id ? tc_lookup(trace, table, 0, id) : 0;
  return renamed ? tc_trace_pooled(trace, renamed) : name;
}

uint32_t tc_module_of(tc_trace *trace, tc_str path, tc_str build_id) {
  tc_buf key = tc_buf_make(trace->ctx);
  tc_buf_put(&key, path);
  tc_buf_put_byte(&key, 0);
  tc_buf_put(&key, build_id);
  uint32_t module = tc_trace_intern(trace, tc_buf_view(&key));
  tc_buf_free(&key);
  return module;
}

tc_str tc_module_path(const tc_trace *trace, uint32_t module) {
  tc_str key = tc_trace_string(trace, module);
  return tc_str_split(&key, 0);
}
