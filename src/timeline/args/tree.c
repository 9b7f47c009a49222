#include "timeline/args/tree.h"

#include <math.h>

#include "base/json_value.h"

// A map of more slots than this is not worth clearing for the next event.
enum { MAX_REUSED_SLOTS = 64 };
// The root is no node's child or sibling, so its index also stands for none.
enum { ROOT = 0 };

typedef struct {
  tc_str key;
  tc_arg_value value;
  // Changes when the value is replaced, so that its old members are not found.
  uint32_t identity;
  uint32_t parent, first_child, last_child, next;
  unsigned group;
  bool is_changed;
} node;

struct tc_arg_tree {
  tc_arg_visitor visitor;
  tc_trace *trace;
  TC_VEC(node) nodes;
  // From the hash of a key and the identity of its object.
  tc_map member_by_key;
  uint32_t identities;
  tc_arena texts;
  tc_buf unescaped;
  // Where the next value goes, and what it comes from.
  uint32_t open_node;
  unsigned group;
  bool is_from_end;
};

static uint32_t add_child(tc_arg_tree *tree, tc_str key) {
  tc_ctx *ctx = tree->trace->ctx;
  uint32_t child = tree->nodes.count;
  node made = {.key = tc_arena_copy(ctx, &tree->texts, key), .parent = tree->open_node};
  if (!TC_VEC_PUSH(ctx, &tree->nodes, made)) return ROOT;
  node *parent = &tree->nodes.items[tree->open_node];
  if (parent->first_child) {
    tree->nodes.items[parent->last_child].next = child;
  } else {
    parent->first_child = child;
  }
  parent->last_child = child;
  return child;
}

static uint32_t find_or_add_member(tc_arg_tree *tree, tc_str key) {
  tc_ctx *ctx = tree->trace->ctx;
  uint32_t object = tree->nodes.items[tree->open_node].identity;
  uint32_t *member = tc_map_entry(ctx, &tree->member_by_key, tc_str_hash(key, ctx->host.hash_seed), object);
  if (!member) return ROOT;
  if (!*member) *member = add_child(tree, key);
  return *member;
}

static bool is_container(tc_arg_type type) { return type == TC_ARG_OBJECT || type == TC_ARG_ARRAY; }

static bool merges_with(const tc_arg_value *earlier, const tc_arg_value *value) {
  if (earlier->type != value->type) return false;
  if (value->type == TC_ARG_ARRAY) return value->series && value->series == earlier->series;
  return value->type == TC_ARG_OBJECT;
}

static void add_value(tc_arg_tree *tree, const tc_str *key, tc_arg_value value) {
  tc_ctx *ctx = tree->trace->ctx;
  if (tc_failed(ctx)) return;
  uint32_t index = key ? find_or_add_member(tree, *key) : add_child(tree, TC_STR(""));
  if (tc_failed(ctx)) return;
  node *place = &tree->nodes.items[index];
  if (place->group != tree->group || !merges_with(&place->value, &value)) {
    place->value = value;
    if (!value.is_lasting) place->value.text = tc_arena_copy(ctx, &tree->texts, value.text);
    place->first_child = ROOT;
    place->identity = ++tree->identities;
    place->group = tree->group;
  }
  place->is_changed |= tree->is_from_end;
  if (is_container(value.type)) tree->open_node = index;
}

static void close_node(tc_arg_visitor *self, tc_arg_type type) {
  (void)type;
  tc_arg_tree *tree = (tc_arg_tree *)self;
  if (!tc_failed(tree->trace->ctx)) tree->open_node = tree->nodes.items[tree->open_node].parent;
}

static tc_arg_value json_scalar(tc_arg_tree *tree, tc_str token) {
  switch (token.data[0]) {
    case '"': return tc_arg_string(tc_json_text(token, &tree->unescaped));
    case 'n': return (tc_arg_value){TC_ARG_NULL};
    case 't': return tc_arg_bool(true);
    case 'f': return tc_arg_bool(false);
    default: break;
  }
  tc_arg_value number = {TC_ARG_INT, .text = token};
  if (tc_str_to_int(token, &number.integer)) return number;
  number.type = TC_ARG_REAL;
  if (!tc_json_double(token, &number.real)) number.real = NAN;
  return number;
}

static void visit(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value) {
  tc_arg_tree *tree = (tc_arg_tree *)self;
  if (value->type != TC_ARG_JSON) {
    add_value(tree, key, *value);
  } else if (tc_json_is_object(value->text) || tc_json_is_array(value->text)) {
    tc_arg_type type = tc_json_is_object(value->text) ? TC_ARG_OBJECT : TC_ARG_ARRAY;
    add_value(tree, key, (tc_arg_value){type, .series = value->series});
    tc_args_walk_json(tree->trace->ctx, value->text, value->series, self);
    close_node(self, type);
  } else {
    add_value(tree, key, json_scalar(tree, value->text));
  }
}

tc_arg_tree *tc_arg_tree_create(tc_trace *trace) {
  tc_arg_tree *tree = TC_NEW(trace->ctx, tc_arg_tree);
  if (tree) *tree = (tc_arg_tree){{visit, close_node}, trace, .unescaped = tc_buf_make(trace->ctx)};
  return tree;
}

void tc_arg_tree_clear(tc_arg_tree *tree) {
  tc_ctx *ctx = tree->trace->ctx;
  if (tree->member_by_key.mask >= MAX_REUSED_SLOTS) tc_map_free(ctx, &tree->member_by_key);
  tc_map_clear(&tree->member_by_key);
  tc_arena_reset(ctx, &tree->texts);
  tree->nodes.count = tree->identities = 0;
  TC_VEC_PUSH(ctx, &tree->nodes, (node){.value = {TC_ARG_OBJECT}});
}

void tc_arg_tree_add_default(tc_arg_tree *tree, tc_str key, const tc_arg_value *value) {
  tree->group = 0;
  tree->is_from_end = false;
  visit(&tree->visitor, &key, value);
}

void tc_arg_tree_add(tc_arg_tree *tree, tc_str args, tc_str end_args, unsigned groups) {
  for (tree->group = 1; tree->group <= groups; tree->group <<= 1) {
    if (!(groups & tree->group)) continue;
    tree->is_from_end = false;
    tc_args_walk(tree->trace, args, tree->group, &tree->visitor);
    tree->is_from_end = true;
    tc_args_walk(tree->trace, end_args, tree->group, &tree->visitor);
  }
}

static void walk_children(const node *nodes, const node *parent, bool only_changes, tc_arg_visitor *visitor) {
  for (uint32_t index = parent->first_child; index; index = nodes[index].next) {
    const node *child = &nodes[index];
    if (only_changes && !child->is_changed) continue;
    visitor->visit(visitor, parent->value.type == TC_ARG_OBJECT ? &child->key : NULL, &child->value);
    if (!is_container(child->value.type)) continue;
    walk_children(nodes, child, false, visitor);
    visitor->close(visitor, child->value.type);
  }
}

void tc_arg_tree_walk(const tc_arg_tree *tree, bool only_changes, tc_arg_visitor *visitor) {
  if (!tc_failed(tree->trace->ctx)) walk_children(tree->nodes.items, &tree->nodes.items[ROOT], only_changes, visitor);
}
