// Names that a trace supplies apart from the events that they apply to: translations, symbols and deobfuscated classes.
// All of them hold for the whole trace. Names are ids in the trace's pool.
#pragma once

#include "timeline/trace.h"

typedef enum {
  // By hash.
  TC_LOOKUP_HISTOGRAM = 1,
  TC_LOOKUP_USER_EVENT,
  TC_LOOKUP_MARK_SITE,
  TC_LOOKUP_MARK,
  TC_LOOKUP_STUDY,
  // By name.
  TC_LOOKUP_SLICE_NAME,
  TC_LOOKUP_TRACK_NAME,
  TC_LOOKUP_CLASS,
  // By module and address.
  TC_LOOKUP_FUNCTION,
  // By place in the list that the driver gave.
  TC_LOOKUP_GPU_QUEUE,
  TC_LOOKUP_GPU_STAGE,
} tc_lookup_table;

// `scope` is the module for TC_LOOKUP_FUNCTION, and else 0.
void tc_lookup_set(tc_trace *trace, tc_lookup_table table, uint32_t scope, uint64_t key, tc_str name);
// 0 if there is none.
uint32_t tc_lookup(const tc_trace *trace, tc_lookup_table table, uint32_t scope, uint64_t key);
// The translation of a name, or the name itself.
tc_text tc_lookup_rename(const tc_trace *trace, tc_lookup_table table, tc_text name);

static inline bool tc_lookup_has(const tc_trace *trace, tc_lookup_table table) {
  return trace->lookup_tables >> table & 1;
}

// A module is the pool id of its path, a NUL and its build id.
uint32_t tc_module_of(tc_trace *trace, tc_str path, tc_str build_id);
tc_str tc_module_path(const tc_trace *trace, uint32_t module);
