#include "input/track_event/args/merge.h"

#include "wire/cursor.h"

// A map of more slots than this is not worth clearing for the next event.
enum { MAX_REUSED_SLOTS = 64 };

bool tc_merger_start(tc_merger *merger) {
  tc_map *map = &merger->member_by_key;
  if (map->mask >= MAX_REUSED_SLOTS) tc_map_free(merger->ctx, map);
  tc_map_clear(map);
  merger->nodes.count = merger->identities = 0;
  return TC_VEC_PUSH(merger->ctx, &merger->nodes, (tc_merge_node){.kind = '{'});
}

// A string, or another scalar.
static tc_str take_token(tc_cursor *text) {
  const uint8_t *start = text->at;
  if (*start == '"') {
    for (text->at++; *text->at != '"'; text->at++) text->at += *text->at == '\\';
    text->at++;
  } else {
    while (*text->at != ',' && *text->at != '}' && *text->at != ']') text->at++;
  }
  return tc_str_between(start, text->at);
}

// 0 when out of memory.
static uint32_t add_child(tc_merger *merger, uint32_t parent, tc_str key) {
  uint32_t child = merger->nodes.count;
  if (!TC_VEC_PUSH(merger->ctx, &merger->nodes, (tc_merge_node){.key = key})) return 0;
  tc_merge_node *nodes = merger->nodes.items;
  *(nodes[parent].first_child ? &nodes[nodes[parent].last_child].next : &nodes[parent].first_child) = child;
  return nodes[parent].last_child = child;
}

// Reads a key and its colon. 0 when out of memory.
static uint32_t take_member(tc_merger *merger, uint32_t object, tc_cursor *text) {
  tc_str key = take_token(text);
  text->at++;
  uint32_t *member = tc_map_entry(merger->ctx, &merger->member_by_key, tc_str_hash(key, merger->ctx->host.hash_seed),
                                  merger->nodes.items[object].identity);
  if (member && !*member) *member = add_child(merger, object, key);
  return member ? *member : 0;
}

// Steps over an opening bracket or a comma, and says whether an item follows; else over the closing bracket.
static bool has_item(tc_cursor *text) {
  if (text->at[0] != '}' && text->at[0] != ']') text->at++;
  bool is_closed = text->at[0] == '}' || text->at[0] == ']';
  text->at += is_closed;
  return !is_closed;
}

static bool merge_value(tc_merger *merger, uint32_t index, tc_cursor *text) {
  tc_merge_node *node = &merger->nodes.items[index];
  uint8_t opener = *text->at;
  uint8_t kind = opener == '{' ? '{' : opener == '[' || opener == '(' ? '[' : 0;
  if (kind != node->kind || opener == '[') {
    node->first_child = 0;
    node->identity = ++merger->identities;
  }
  node->kind = kind;
  if (!kind) node->text = take_token(text);
  while (kind && has_item(text)) {
    uint32_t child = kind == '{' ? take_member(merger, index, text) : add_child(merger, index, (tc_str){0});
    if (!child || !merge_value(merger, child, text)) return false;
  }
  return true;
}

void tc_merger_add(tc_merger *merger, tc_str object, uint8_t layer, bool is_change) {
  tc_cursor text = tc_cursor_over(object);
  while (!tc_failed(merger->ctx) && has_item(&text)) {
    uint32_t member = take_member(merger, 0, &text);
    if (!member) return;
    tc_merge_node *node = &merger->nodes.items[member];
    if (node->layer != layer) node->kind = 0;
    node->layer = layer;
    node->is_changed |= is_change;
    merge_value(merger, member, &text);
  }
}

static void print_node(const tc_merge_node *nodes, const tc_merge_node *node, tc_buf *out, bool only_changes) {
  if (!node->kind) {
    tc_buf_put(out, node->text);
    return;
  }
  tc_buf_put_byte(out, node->kind);
  bool is_first = true;
  for (uint32_t child = node->first_child; child; child = nodes[child].next) {
    if (only_changes && !nodes[child].is_changed) continue;
    if (!is_first) tc_buf_put_byte(out, ',');
    is_first = false;
    tc_buf_put(out, nodes[child].key);
    if (node->kind == '{') tc_buf_put_byte(out, ':');
    print_node(nodes, &nodes[child], out, false);
  }
  tc_buf_put_byte(out, node->kind == '{' ? '}' : ']');
}

void tc_merger_print(const tc_merger *merger, tc_buf *out, bool only_changes) {
  print_node(merger->nodes.items, merger->nodes.items, out, only_changes);
}
