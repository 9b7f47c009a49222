#include "profile/class_tree.h"

#include <stdlib.h>

#include "profile/text.h"

static const tc_anomaly FOLDED = {
    "heap_object_folded", "Java objects too far from a root for a pprof file, put under [deeper objects]", TC_CAVEAT};
static const tc_anomaly NAMELESS = {"heap_object_without_class", "Java objects whose class the trace does not name"};

enum { WORK_PER_STEP = 1 << 15 };

// Each phase goes through one list.
typedef enum { ORDER_TYPES, MARK_ROOTS, SURVEY_OBJECTS, PLACE_ROOTS, ENTER_ROOTS, SEARCH, FOLD, FINISHED } phase;

typedef struct {
  tc_str name;
  tc_heap_type *type;
} named_type;

struct tc_tree_search {
  tc_ctx *ctx;
  tc_heap_graph *graph;
  tc_pool *frames;
  tc_table *tree;
  bool has_gaps;
  phase phase;
  uint32_t done;
  uint64_t work;
  uint32_t cleaner_name;
  // By name order: first the number of roots, then the place of the next one in the queue.
  uint32_t *root_places;
  uint32_t *queue;
  uint32_t queued;
  // Of tc_keyed, by object.
  tc_table native_sizes;
  uint64_t frame_total;
  uint32_t nodes_to_fold;
};

tc_tree_search *tc_tree_search_create(tc_heap_graph *graph, tc_pool *frames, bool has_gaps) {
  tc_ctx *ctx = graph->catalog->ctx;
  tc_tree_search *search = TC_NEW(ctx, tc_tree_search);
  tc_table *tree = TC_NEW(ctx, tc_table);
  if (!search || !tree) return NULL;
  tree->item_size = sizeof(tc_class_node);
  *search = (tc_tree_search){ctx, graph, frames, tree, has_gaps, .native_sizes.item_size = sizeof(tc_keyed)};
  search->cleaner_name = tc_catalog_intern(graph->catalog, TC_STR("sun.misc.Cleaner"));
  return search;
}

static tc_heap_object *object_at(const tc_tree_search *search, uint32_t number) {
  return tc_table_item(&search->graph->objects, number);
}

static tc_heap_type *type_of(const tc_tree_search *search, const tc_heap_object *object) {
  return tc_table_item(&search->graph->types, object->type);
}

static uint64_t value_at(const tc_tree_search *search, const tc_table *table, uint64_t key) {
  uint32_t number = tc_table_find(search->ctx, table, key);
  return number ? ((tc_keyed *)tc_table_item(table, number))->value : 0;
}

static int compare_names(const void *a, const void *b) {
  return tc_text_compare(((const named_type *)a)->name, ((const named_type *)b)->name);
}

static void order_types(tc_tree_search *search) {
  tc_heap_graph *graph = search->graph;
  uint32_t count = graph->types.count;
  named_type *sorted = tc_alloc(search->ctx, count, sizeof *sorted);
  search->root_places = tc_alloc(search->ctx, count, sizeof(uint32_t));
  search->queue = tc_resize(search->ctx, NULL, graph->objects.count, sizeof(uint32_t));
  if (!sorted) return;
  for (uint32_t index = 0; index < count; index++) {
    tc_heap_type *type = tc_table_item(&graph->types, index + 1);
    sorted[index] = (named_type){tc_catalog_string(graph->catalog, type->name), type};
  }
  qsort(sorted, count, sizeof *sorted, compare_names);
  for (uint32_t index = 1; index < count; index++) {
    const tc_heap_type *previous = sorted[index - 1].type;
    sorted[index].type->name_order = previous->name_order + (sorted[index].type->name != previous->name);
  }
  tc_free(search->ctx, sorted);
}

static void mark_root(tc_tree_search *search, tc_heap_root listed) {
  uint32_t number = tc_table_find(search->ctx, &search->graph->objects, listed.id);
  tc_heap_object *object = number ? object_at(search, number) : NULL;
  if (object && object->type && tc_heap_root_rank(listed.root) > tc_heap_root_rank(object->root))
    object->root = listed.root;
}

static uint32_t follow(const tc_tree_search *search, uint32_t from, tc_field_role role) {
  const uint32_t *reference = from ? tc_heap_graph_field(search->graph, object_at(search, from), role) : NULL;
  return reference ? *reference : 0;
}

static void credit_native_size(tc_tree_search *search, uint32_t cleaner) {
  // A cleaner that has run points at itself.
  if (follow(search, cleaner, TC_FIELD_NEXT) == cleaner) return;
  uint32_t registry = follow(search, follow(search, cleaner, TC_FIELD_THUNK), TC_FIELD_REGISTRY);
  uint32_t referent = follow(search, cleaner, TC_FIELD_REFERENT);
  uint64_t size = value_at(search, &search->graph->registry_sizes, registry);
  tc_keyed *credit = size && referent ? tc_table_need(search->ctx, &search->native_sizes, referent) : NULL;
  if (!credit) return;
  credit->value += size;
  object_at(search, referent)->has_native_size = true;
}

static void survey_object(tc_tree_search *search, uint32_t number) {
  tc_heap_object *object = object_at(search, number);
  if (!object->type) return;
  const tc_heap_type *type = type_of(search, object);
  if (type->name == search->cleaner_name) credit_native_size(search, number);
  if (!object->root && object->is_in_shared_heap) object->root = tc_heap_root_of_runtime;
  if (object->root) search->root_places[type->name_order]++;
}

static void make_room_for_roots(tc_tree_search *search) {
  for (uint32_t order = 0; order < search->graph->types.count; order++) {
    uint32_t count = search->root_places[order];
    search->root_places[order] = search->queued;
    search->queued += count;
  }
}

static void place_root(tc_tree_search *search, uint32_t number) {
  const tc_heap_object *object = object_at(search, number);
  if (object->root) search->queue[search->root_places[type_of(search, object)->name_order]++] = number;
}

static uint32_t add_frame(tc_tree_search *search, tc_class_frame frame) {
  return tc_pool_add(search->ctx, search->frames, (tc_str){(const uint8_t *)&frame, sizeof frame});
}

static uint32_t label_frame(tc_tree_search *search, const char *label) {
  return add_frame(search, (tc_class_frame){tc_catalog_intern(search->graph->catalog, tc_str_of(label))});
}

static uint32_t frame_of(tc_tree_search *search, const tc_heap_type *type, uint8_t root, bool is_native) {
  uint32_t location = (uint32_t)value_at(search, &search->graph->locations, type->location_id);
  return add_frame(search, (tc_class_frame){type->name, location, root, is_native});
}

// Returns the node, or 0 when out of memory.
static uint32_t add_to_node(tc_tree_search *search, uint32_t parent, uint32_t frame, uint32_t count, uint64_t bytes) {
  uint32_t number = tc_table_add(search->ctx, search->tree, (uint64_t)parent << 32 | frame);
  if (!number) return 0;
  tc_class_node *node = tc_table_item(search->tree, number);
  if (!node->depth) {
    node->depth = parent ? ((tc_class_node *)tc_table_item(search->tree, parent))->depth + 1 : 1;
    search->frame_total += node->depth;
  }
  node->count += count;
  node->bytes += bytes;
  return number;
}

// False when out of memory.
static bool enter(tc_tree_search *search, uint32_t number, uint32_t parent) {
  tc_heap_object *object = object_at(search, number);
  tc_heap_type *type = type_of(search, object);
  if (!type->name) tc_count(search->ctx, &NAMELESS);
  if (!type->frame) type->frame = frame_of(search, type, 0, false);
  uint32_t frame = object->root ? frame_of(search, type, object->root, false) : type->frame;
  object->node = add_to_node(search, parent, frame, 1, object->self_size ? object->self_size : type->object_size);
  uint64_t native_size = object->has_native_size ? value_at(search, &search->native_sizes, number) : 0;
  if (native_size) add_to_node(search, object->node, frame_of(search, type, object->root, true), 1, native_size);
  return object->node != 0;
}

static int compare_numbers(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

static void visit(tc_tree_search *search, const tc_heap_object *object) {
  bool is_weak = type_of(search, object)->is_weak;
  uint32_t *referent = is_weak ? tc_heap_graph_field(search->graph, object, TC_FIELD_REFERENT) : NULL;
  if (referent) *referent = 0;
  uint32_t *children = search->queue + search->queued, count = 0;
  bool is_in_order = true;
  for (uint32_t index = 0; index < object->reference_count; index++) {
    uint32_t number = object->references[index];
    if (!number || !object_at(search, number)->type || object_at(search, number)->node) continue;
    if (!enter(search, number, object->node)) return;
    if (count && children[count - 1] > number) is_in_order = false;
    children[count++] = number;
  }
  if (!is_in_order) qsort(children, count, sizeof *children, compare_numbers);
  search->queued += count;
  search->work += object->reference_count;
}

static void fold(tc_tree_search *search, tc_class_node *node) {
  if (node->depth <= TC_FOLDED_DEPTH) return;
  tc_class_node *parent = tc_table_item(search->tree, tc_class_node_parent(node));
  if (!parent->folded_under) {
    parent->folded_under =
        add_to_node(search, tc_class_node_parent(node), label_frame(search, "[deeper objects]"), 0, 0);
  }
  node->folded_under = parent->folded_under;
  uint32_t count = node->count;
  uint64_t bytes = node->bytes;
  node->count = 0;
  node->bytes = 0;
  add_to_node(search, node->folded_under, tc_class_node_frame(node), count, bytes);
  tc_count_many(search->ctx, &FOLDED, count);
}

static uint32_t length_of_phase(const tc_tree_search *search) {
  switch (search->phase) {
    case ORDER_TYPES: return 1;
    case MARK_ROOTS: return search->graph->roots.count;
    case SURVEY_OBJECTS:
    case PLACE_ROOTS: return search->graph->objects.count;
    case ENTER_ROOTS:
    case SEARCH: return search->queued;
    default: return search->nodes_to_fold;
  }
}

static void work_on(tc_tree_search *search, uint32_t index) {
  switch (search->phase) {
    case ORDER_TYPES: order_types(search); break;
    case MARK_ROOTS: mark_root(search, search->graph->roots.items[index]); break;
    case SURVEY_OBJECTS: survey_object(search, index + 1); break;
    case PLACE_ROOTS: place_root(search, index + 1); break;
    case ENTER_ROOTS: enter(search, search->queue[index], 0); break;
    case SEARCH: visit(search, object_at(search, search->queue[index])); break;
    default: fold(search, tc_table_item(search->tree, index + 1));
  }
}

static void end_phase(tc_tree_search *search) {
  // From here on objects go by number, and the tree can use the memory.
  if (search->phase == MARK_ROOTS) tc_table_drop_index(search->ctx, &search->graph->objects);
  if (search->phase == SURVEY_OBJECTS) make_room_for_roots(search);
  if (search->phase == SEARCH && search->frame_total > TC_MAX_TREE_FRAMES) search->nodes_to_fold = search->tree->count;
  search->phase++;
  search->done = 0;
}

double tc_tree_search_progress(const tc_tree_search *search) {
  // The share of the time that has passed when each phase starts.
  static const double STARTS[] = {
      [ORDER_TYPES] = 0, [MARK_ROOTS] = 0, [SURVEY_OBJECTS] = 0.05, [PLACE_ROOTS] = 0.15, [ENTER_ROOTS] = 0.2,
      [SEARCH] = 0.2,    [FOLD] = 0.9,     [FINISHED] = 1};
  // The queue grows while it is searched, up to the number of objects.
  double length = search->phase == SEARCH ? search->graph->objects.count : length_of_phase(search);
  double start = STARTS[search->phase];
  return search->done ? start + (STARTS[search->phase + 1] - start) * search->done / length : start;
}

tc_table *tc_tree_search_step(tc_tree_search *search) {
  tc_ctx *ctx = search->ctx;
  for (search->work = 0; search->phase != FINISHED; search->work++) {
    if (search->work >= WORK_PER_STEP || tc_failed(ctx)) return NULL;
    if (search->done < length_of_phase(search)) {
      work_on(search, search->done++);
    } else {
      end_phase(search);
    }
  }
  if (!search->queued && search->has_gaps) {
    add_to_node(search, 0, label_frame(search, "ERROR: INCOMPLETE GRAPH (try increasing buffer size)"), 1, 1);
  }
  tc_table *tree = search->tree;
  tc_table_drop_index(ctx, tree);
  tc_table_free(ctx, &search->native_sizes);
  tc_heap_graph_free(search->graph);
  tc_free(ctx, search->root_places);
  tc_free(ctx, search->queue);
  tc_free(ctx, search);
  return tree;
}
