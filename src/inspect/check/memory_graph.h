// The allocator dumps of one global memory dump: a tree by name in each process, with ownership edges across them.
// A zeroed graph is empty.
#pragma once

#include "base/pool.h"
#include "inspect/check/model.h"

// Of the parts of a name. Deeper dumps hang from their ancestor at this depth.
enum { TC_MAX_ALLOCATOR_DEPTH = 32 };

// Dumps are numbered from 1, and 0 is none.
typedef struct {
  // The process, or 0 for the global dump.
  uint32_t container;
  uint32_t name;
  tc_location place;
  bool is_weak;
  // Only implied by the name of another.
  bool is_implied;
  bool has_size;
  double size;
  uint32_t owns;

  uint32_t parent, first_child, next_sibling, first_owner, next_owner;
  // Its children and owners whose size is not settled.
  uint32_t waits_for;
  // The part of its size that no child accounts for.
  double own_size;
} tc_allocator_dump;

typedef struct {
  tc_pool names;
  tc_map dump_by_name;
  TC_VEC(tc_allocator_dump) dumps;
  TC_VEC(uint32_t) queue;
} tc_memory_graph;

static inline tc_allocator_dump *tc_memory_graph_at(tc_memory_graph *graph, uint32_t dump) {
  return &graph->dumps.items[dump - 1];
}

uint32_t tc_memory_graph_find(tc_ctx *ctx, tc_memory_graph *graph, uint32_t container, tc_str name);
// 0 when out of memory.
uint32_t tc_memory_graph_add(tc_ctx *ctx, tc_memory_graph *graph, uint32_t container, tc_str name, tc_location place);
// Reports cycles and sizes that do not add up, and empties the graph.
void tc_memory_graph_judge(tc_check *check, tc_memory_graph *graph);
