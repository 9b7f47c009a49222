#include "inspect/check/memory_graph.h"

#include <math.h>

#define AT(dump) tc_memory_graph_at(graph, dump)

uint32_t tc_memory_graph_find(tc_ctx *ctx, tc_memory_graph *graph, uint32_t container, tc_str name) {
  return tc_map_get(&graph->dump_by_name, tc_pool_add(ctx, &graph->names, name), container);
}

uint32_t tc_memory_graph_add(tc_ctx *ctx, tc_memory_graph *graph, uint32_t container, tc_str name, tc_location place) {
  tc_allocator_dump dump = {container, tc_pool_add(ctx, &graph->names, name), place};
  if (!TC_VEC_PUSH(ctx, &graph->dumps, dump)) return 0;
  return tc_map_set(ctx, &graph->dump_by_name, dump.name, container, graph->dumps.count) ? graph->dumps.count : 0;
}

static tc_str parent_name(tc_str name) {
  size_t size = 0;
  for (size_t at = 0, depth = 0; at < name.size && depth < TC_MAX_ALLOCATOR_DEPTH; at++) {
    if (name.data[at] != '/') continue;
    size = at;
    depth++;
  }
  return tc_str_first(name, size);
}

// From `first` on. The implied dumps join the list, and so get their own parents.
static void find_parents(tc_ctx *ctx, tc_memory_graph *graph, uint32_t first) {
  for (uint32_t dump = first; dump <= graph->dumps.count; dump++) {
    tc_str name = parent_name(tc_pool_get(&graph->names, AT(dump)->name));
    if (!name.size) continue;
    uint32_t parent = tc_memory_graph_find(ctx, graph, AT(dump)->container, name);
    if (!parent) {
      parent = tc_memory_graph_add(ctx, graph, AT(dump)->container, name, AT(dump)->place);
      if (!parent) return;
      AT(parent)->is_implied = AT(parent)->is_weak = true;
    }
    AT(dump)->parent = parent;
    AT(dump)->next_sibling = AT(parent)->first_child;
    AT(parent)->first_child = dump;
  }
  for (uint32_t dump = first; dump <= graph->dumps.count; dump++) {
    if (AT(dump)->is_weak) continue;
    for (uint32_t up = AT(dump)->parent; up && AT(up)->is_implied && AT(up)->is_weak; up = AT(up)->parent)
      AT(up)->is_weak = false;
  }
}

static void link_owner(tc_memory_graph *graph, uint32_t owner) {
  AT(owner)->next_owner = AT(AT(owner)->owns)->first_owner;
  AT(AT(owner)->owns)->first_owner = owner;
}

static void weaken(tc_ctx *ctx, tc_memory_graph *graph, uint32_t dump) {
  if (!AT(dump)->is_weak) TC_VEC_PUSH(ctx, &graph->queue, dump);
  AT(dump)->is_weak = true;
}

// The viewer drops a weak dump, with its children and its owners.
static void spread_weakness(tc_ctx *ctx, tc_memory_graph *graph) {
  for (uint32_t dump = 1; dump <= graph->dumps.count; dump++) {
    if (AT(dump)->owns) link_owner(graph, dump);
    if (AT(dump)->is_weak) TC_VEC_PUSH(ctx, &graph->queue, dump);
  }
  while (graph->queue.count) {
    const tc_allocator_dump *weak = AT(graph->queue.items[--graph->queue.count]);
    for (uint32_t child = weak->first_child; child; child = AT(child)->next_sibling) weaken(ctx, graph, child);
    for (uint32_t owner = weak->first_owner; owner; owner = AT(owner)->next_owner) weaken(ctx, graph, owner);
  }
}

// The viewer makes a process's "tracing" dump own a part of its heap.
static void add_tracing_overhead(tc_ctx *ctx, tc_memory_graph *graph, uint32_t tracing) {
  static const tc_str PATHS[] = {TC_STR_INIT("winheap/allocated_objects/tracing_overhead"),
                                 TC_STR_INIT("malloc/allocated_objects/tracing_overhead")};
  uint32_t container = AT(tracing)->container;
  for (size_t index = 0; index < TC_COUNT_OF(PATHS) && !AT(tracing)->owns; index++) {
    tc_str path = PATHS[index];
    uint32_t heap = tc_memory_graph_find(ctx, graph, container, tc_str_first(path, tc_str_find(path, '/')));
    if (!heap || AT(heap)->is_weak) continue;
    uint32_t overhead = tc_memory_graph_find(ctx, graph, container, path);
    if (!overhead) {
      overhead = tc_memory_graph_add(ctx, graph, container, path, AT(tracing)->place);
      if (!overhead) return;
      find_parents(ctx, graph, overhead);
    }
    AT(tracing)->owns = overhead;
    link_owner(graph, tracing);
  }
}

static bool is_inside(tc_memory_graph *graph, uint32_t dump, uint32_t ancestor) {
  while (dump && dump != ancestor) dump = AT(dump)->parent;
  return dump;
}

// What the descendants of `dump` add to `root`. One that owns another part of `root` is counted there already.
static double size_below(tc_memory_graph *graph, uint32_t dump, uint32_t root) {
  double total = 0;
  for (uint32_t child = AT(dump)->first_child; child; child = AT(child)->next_sibling) {
    if (!AT(child)->is_weak && !is_inside(graph, AT(child)->owns, root))
      total += AT(child)->own_size + size_below(graph, child, root);
  }
  return total;
}

static void report(tc_check *check, tc_memory_graph *graph, tc_problem problem, uint32_t dump, const char *cause) {
  tc_check_report_many(check, problem, AT(dump)->place, cause, tc_pool_get(&graph->names, AT(dump)->name), 1);
}

static void settle_size(tc_check *check, tc_memory_graph *graph, uint32_t dump) {
  double children = size_below(graph, dump, dump), largest_owner = 0;
  for (uint32_t owner = AT(dump)->first_owner; owner; owner = AT(owner)->next_owner) {
    if (!AT(owner)->is_weak) largest_owner = fmax(largest_owner, AT(owner)->size);
  }
  tc_allocator_dump *self = AT(dump);
  if (self->has_size && self->size < children)
    report(check, graph, TC_PROBLEM_memory_dump_parse_error, dump, "an allocator dump is smaller than its children");
  if (self->has_size && self->size < largest_owner)
    report(check, graph, TC_PROBLEM_memory_dump_parse_error, dump,
           "an allocator dump is smaller than its largest owner");
  self->size = fmax(self->size, fmax(children, largest_owner));
  self->own_size = self->size - children;
}

static void release(tc_ctx *ctx, tc_memory_graph *graph, uint32_t dump) {
  if (dump && !--AT(dump)->waits_for) TC_VEC_PUSH(ctx, &graph->queue, dump);
}

// Children and owners come first. What is never reached lies on or after a cycle.
static void settle_sizes(tc_check *check, tc_memory_graph *graph) {
  for (uint32_t dump = 1; dump <= graph->dumps.count; dump++) {
    AT(dump)->waits_for++;
    if (AT(dump)->is_weak) continue;
    if (AT(dump)->parent) AT(AT(dump)->parent)->waits_for++;
    if (AT(dump)->owns) AT(AT(dump)->owns)->waits_for++;
  }
  for (uint32_t dump = 1; dump <= graph->dumps.count; dump++) {
    if (!AT(dump)->is_weak) release(check->ctx, graph, dump);
  }
  while (graph->queue.count) {
    uint32_t dump = graph->queue.items[--graph->queue.count];
    settle_size(check, graph, dump);
    release(check->ctx, graph, AT(dump)->parent);
    release(check->ctx, graph, AT(dump)->owns);
  }
  for (uint32_t dump = 1; dump <= graph->dumps.count; dump++) {
    if (AT(dump)->is_weak || !AT(dump)->waits_for || !AT(dump)->owns) continue;
    report(check, graph, TC_PROBLEM_refusal, dump, "the ownership of allocator dumps has a cycle");
    break;
  }
}

void tc_memory_graph_judge(tc_check *check, tc_memory_graph *graph) {
  tc_ctx *ctx = check->ctx;
  find_parents(ctx, graph, 1);
  spread_weakness(ctx, graph);
  uint32_t tracing = tc_pool_find(ctx, &graph->names, TC_STR("tracing"));
  for (uint32_t dump = 1; tracing && dump <= graph->dumps.count; dump++) {
    if (AT(dump)->name == tracing && AT(dump)->container && !AT(dump)->is_weak) add_tracing_overhead(ctx, graph, dump);
  }
  if (!tc_failed(ctx)) settle_sizes(check, graph);
  graph->dumps.count = 0;
  tc_pool_free(ctx, &graph->names);
  tc_map_free(ctx, &graph->dump_by_name);
}
