#include "profile/derived.h"

#include "profile/class_tree.h"
#include "profile/cpu_samples.h"

// Takes from each node what the same path of classes held in the earlier tree, down to 0.
static void subtract_tree(tc_ctx *ctx, tc_table *tree, const tc_table *earlier) {
  tc_map earlier_by_key = {0};
  for (uint32_t number = 1; number <= earlier->count; number++) {
    const tc_class_node *node = tc_table_item(earlier, number);
    tc_map_set(ctx, &earlier_by_key, tc_class_node_parent(node), tc_class_node_frame(node), number);
  }
  uint32_t *twins = tc_alloc(ctx, (size_t)tree->count + 1, sizeof *twins);
  for (uint32_t number = 1; twins && number <= tree->count; number++) {
    tc_class_node *node = tc_table_item(tree, number);
    uint32_t parent = tc_class_node_parent(node);
    if (!parent || twins[parent]) twins[number] = tc_map_get(&earlier_by_key, twins[parent], tc_class_node_frame(node));
    if (!twins[number]) continue;
    const tc_class_node *twin = tc_table_item(earlier, twins[number]);
    node->count -= TC_MIN(node->count, twin->count);
    node->bytes -= TC_MIN(node->bytes, twin->bytes);
  }
  tc_free(ctx, twins);
  tc_map_free(ctx, &earlier_by_key);
}

// `dumps` are those of one kind and process.
static void subtract_in_process(tc_ctx *ctx, tc_profile *const *dumps, uint32_t count, int64_t from_ns, int64_t to_ns) {
  const tc_profile *first = NULL;
  bool has_last = false;
  for (uint32_t index = 0; index < count; index++) {
    if (dumps[index]->time.ns == from_ns) first = dumps[index];
    has_last |= dumps[index]->time.ns == to_ns;
  }
  bool has_both = first && has_last && !tc_profile_is_sampled(first->kind);
  for (uint32_t index = 0; index < count; index++) {
    tc_profile *dump = dumps[index];
    // A heap that a dump does not change has no profile at that time, so its last one before stands in.
    const tc_profile *next = index + 1 < count && dumps[index + 1]->heap == dump->heap ? dumps[index + 1] : NULL;
    bool is_last = dump->time.ns > from_ns && dump->time.ns <= to_ns && (!next || next->time.ns > to_ns);
    dump->is_difference = has_both && is_last;
    dump->is_excluded |= !dump->is_difference;
    // A heap's file is the sum of the changes of its dumps so far.
    if (dump->kind == TC_PROFILE_ALLOC && dump->time.ns <= from_ns) dump->content = NULL;
    if (dump->kind == TC_PROFILE_JAVA_HEAP && dump->is_difference && dump->content) {
      subtract_tree(ctx, dump->content, first->content);
    }
  }
}

void tc_profiles_subtract(tc_catalog *catalog, int64_t from_ns, int64_t to_ns) {
  tc_profile *const *profiles = catalog->profiles.items;
  for (uint32_t start = 0, end = 0; start < catalog->profiles.count; start = end) {
    while (end < catalog->profiles.count && profiles[end]->kind == profiles[start]->kind &&
           profiles[end]->pid == profiles[start]->pid) {
      end++;
    }
    subtract_in_process(catalog->ctx, &profiles[start], end - start, from_ns, to_ns);
  }
}

void tc_profiles_combine(tc_catalog *catalog) {
  tc_profile *whole = NULL;
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    tc_profile *part = catalog->profiles.items[index];
    if (!part->is_selected || !tc_profile_is_sampled(part->kind)) continue;
    if (!whole || whole->kind != part->kind) {
      whole = part;
      whole->is_combined = true;
      whole->pid = 0;
      continue;
    }
    tc_stack_counts *counts = part->content, *all = whole->content;
    for (uint32_t at = 0; at < counts->count; at++) TC_VEC_PUSH(catalog->ctx, all, counts->items[at]);
    TC_VEC_FREE(catalog->ctx, counts);
    whole->time.ns = TC_MIN(whole->time.ns, part->time.ns);
    part->is_selected = false;
  }
}
