// Reduces a heap graph to a tree of classes: each object stands under the one that reaches it first from the roots,
// and objects of one class under one node merge. It works in short steps and does not recurse.
#pragma once

#include "profile/heap_graph.h"

// A chain of n objects has n * n / 2 frames in its stacks. A tree with more than TC_MAX_TREE_FRAMES is folded: what
// lies deeper than TC_FOLDED_DEPTH moves up to one frame below that depth.
enum { TC_MAX_TREE_FRAMES = 1 << 27, TC_FOLDED_DEPTH = 512 };

// Compared as bytes, and so without padding. `name` and `location` are strings.
typedef struct {
  uint32_t name;
  uint32_t location;
  // As in tc_heap_object.
  uint16_t root;
  uint16_t is_native;
} tc_class_frame;

// An item of a tree, which is a tc_table. A parent comes before its children.
typedef struct {
  // The parent (0 at the top) times 2^32, plus the frame.
  uint64_t key;
  uint64_t bytes;
  // 0 if it was folded away.
  uint32_t count;
  uint32_t depth;
  uint32_t folded_under;
} tc_class_node;

static inline uint32_t tc_class_node_parent(const tc_class_node *node) { return (uint32_t)(node->key >> 32); }
static inline uint32_t tc_class_node_frame(const tc_class_node *node) { return (uint32_t)node->key; }

typedef struct tc_tree_search tc_tree_search;

// Takes over the graph. Frames are added to `frames`, a pool of tc_class_frame.
tc_tree_search *tc_tree_search_create(tc_heap_graph *graph, tc_pool *frames, bool has_gaps);
// From 0 to 1.
double tc_tree_search_progress(const tc_tree_search *search);
// NULL until the tree is ready. Then the search and the graph are freed.
tc_table *tc_tree_search_step(tc_tree_search *search);
